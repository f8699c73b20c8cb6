//! A realm that no guest has touched, made ahead of need. Making one takes longer than drawing most programs.

use super::intl::Region;
use super::realm::{Engine, Realm};
use crate::protocol::Setting;
use crate::{ErrorKind, GuestError, Options};

pub(super) struct Spare<'a> {
    engine: &'a Engine,
    /// The latest that was asked for, which the next session is likely to share.
    setting: Setting,
    region: Option<Region>,
    realm: Option<Realm>,
}

impl<'a> Spare<'a> {
    pub fn new(engine: &'a Engine) -> Self {
        Self { engine, setting: Setting::from(&Options::default()), region: None, realm: None }
    }

    /// A setting that is refused is reported when a session opens with it.
    pub fn restock(&mut self, setting: Option<Setting>) {
        self.realm = self.take(&setting.unwrap_or_else(|| self.setting.clone())).ok();
    }

    pub fn take(&mut self, setting: &Setting) -> Result<Realm, GuestError> {
        if let Some(realm) = self.realm.take().filter(|_| self.setting == *setting) {
            return Ok(realm);
        }
        let known = self.region.take().filter(|_| self.setting == *setting);
        self.setting = setting.clone();
        let failure = |error: &dyn std::fmt::Display| GuestError::new(ErrorKind::Crash, error.to_string());
        let region = known
            .map_or_else(|| Region::parse(&setting.locale, &setting.time_zone), Ok)
            .map_err(|error| failure(&error))?;
        Realm::new(self.engine, self.region.insert(region).clone()).map_err(|error| failure(&error))
    }
}
