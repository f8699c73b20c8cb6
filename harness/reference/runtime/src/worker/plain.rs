//! Whether a value is plain data, which `JSON.stringify` writes whole and without running any of the guest's code.
//!
//! The kernel can find that out by itself, but only by making an object for each property.

use rquickjs::object::Filter;
use rquickjs::{Array, Atom, Ctx, Function, Object, Result, Value, qjs};

use super::properties::{Property, all_own};

/// Past these the kernel decides, under the deadline.
const DEEPEST: usize = 64;
const MOST_VALUES: usize = 1 << 20;

/// An object's class and prototype.
type Kind = (qjs::JSClassID, Option<Object<'static>>);

/// The kernel's `isPlain`.
pub(super) fn function(ctx: &Ctx<'static>) -> Result<Function<'static>> {
    Function::new(ctx.clone(), |value: Value<'static>| {
        let samples = [Object::new(value.ctx().clone())?, Array::new(value.ctx().clone())?.into_object()];
        Check { kinds: samples.each_ref().map(kind), values: 0 }.is_plain(&value, 0)
    })
}

fn kind(object: &Object<'static>) -> Kind {
    // SAFETY: it only reads the class of a value that is alive.
    (unsafe { qjs::JS_GetClassID(object.as_raw()) }, object.get_prototype())
}

struct Check {
    /// Those of `{}` and `[]`.
    kinds: [Kind; 2],
    values: usize,
}

impl Check {
    fn is_plain(&mut self, value: &Value<'static>, depth: usize) -> Result<bool> {
        self.values += 1;
        let Some(object) = value.as_object() else {
            let is_finite = value.as_number().is_some_and(f64::is_finite);
            return Ok(is_finite || value.is_string() || value.is_bool() || value.is_null());
        };
        let has_symbols = || object.own_keys::<Atom>(Filter::new().symbol()).next().is_some();
        let is_past_limits = depth == DEEPEST || self.values > MOST_VALUES;
        if is_past_limits || value.is_proxy() || !self.kinds.contains(&kind(object)) || has_symbols() {
            return Ok(false);
        }
        // An array's `length` comes straight after its items. It counts them if there is no hole.
        let (mut items, mut is_ended) = (0.0, false);
        all_own(value, |Property { flags, parts: [held, ..], .. }| {
            if is_ended || flags & qjs::JS_PROP_ENUMERABLE == 0 {
                return Ok(value.is_array()
                    && !std::mem::replace(&mut is_ended, true)
                    && held.as_number() == Some(items));
            }
            items += 1.0;
            // An accessor's value is undefined.
            self.is_plain(&held, depth + 1)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Limits;
    use crate::worker::intl::Region;
    use crate::worker::realm::{Engine, Realm};

    #[test]
    fn only_what_stringify_writes_whole_is_plain() {
        let engine = Engine::new(Vec::new()).unwrap();
        let realm = Realm::new(&engine, Region::parse("en-US", "UTC").unwrap()).unwrap();
        let is_plain = |expression: &str| {
            let script =
                engine.compiler.compile(format!("({expression})"), false, &Limits::default()).unwrap();
            function(&realm.ctx).unwrap().call::<_, bool>((script.run(&realm.ctx).unwrap(),)).unwrap()
        };
        for plain in ["[]", "{}", "[1.5,'a',null,true,[{length:2,0:{}}]]", "Object.freeze([{a:1}])"] {
            assert!(is_plain(plain), "{plain}");
        }
        for other in [
            "[undefined]",
            "[NaN]",
            "[1n]",
            "{a(){}}",
            "[,1]",
            "[1,,]",
            "Object.assign([1],{a:1})",
            "Object.assign([,],{a:1})",
            "Object.defineProperty([0],0,{enumerable:false})",
            "Object.defineProperty({},'a',{value:0})",
            "{get a(){throw 1}}",
            "{[Symbol()]:1}",
            "new Proxy({},{getPrototypeOf(){throw 1}})",
            "new (class extends Array{})",
            "Object.setPrototypeOf(new Date,Object.prototype)",
            "(a=>(a.push(a,a),a))([])",
            "Array(50).fill().reduce(a=>[a,a],[])",
        ] {
            assert!(!is_plain(other), "{other}");
        }
    }
}
