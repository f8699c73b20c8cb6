//! Text that holds no syntax.

use crate::writer::Writer;

const ENGLISH: &str = "the a of and to in for with on from each every your our this that is are keeps shows needs \
    gives takes adds covers follows garden harvest seed soil water compost greenhouse orchard ferry route harbour \
    timetable platform ticket season budget invoice deposit margin forecast estimate schedule recipe flour oven \
    kettle batch shelf parcel depot courier library chapter lesson rehearsal trail summit weather rainfall morning \
    evening weekend quarter steady early late small larger weekly average total fresh spare quiet usual next first \
    second before after because while when until usually about roughly café 12 40 365 2.5 $18 30%";
const CHINESE: &str = "我们 这个 每个 可以 需要 已经 通常 如果 因为 所以 然后 以及 花园 收成 种子 土壤 温室 果园 渡轮 航线 港口 \
    时刻表 站台 车票 季节 预算 发票 押金 利润 预测 安排 食谱 面粉 烤箱 批次 货架 包裹 仓库 图书馆 章节 课程 排练 山路 天气 降雨 \
    早晨 傍晚 周末 季度 稳定 提前 平均 合计 新鲜 备用 安静 显示 保持 增加 覆盖 调整 记录 比较 的 了 在 和 是 12 365 API";

/// The words of a language, and how they join.
#[derive(Debug, Clone)]
pub(crate) struct Language {
    words: Vec<&'static str>,
    pub space: &'static str,
    pub comma: &'static str,
    pub stop: &'static str,
}

impl Language {
    pub fn english() -> Self {
        Self { words: ENGLISH.split_whitespace().collect(), space: " ", comma: ", ", stop: "." }
    }

    pub fn chinese() -> Self {
        Self { words: CHINESE.split_whitespace().collect(), space: "", comma: "，", stop: "。" }
    }
}

impl Writer<'_, '_> {
    /// Up to `most` words. The first and last are letters only, so they neither start a list nor keep emphasis
    /// from closing.
    pub fn words(&mut self, most: usize) -> String {
        let count = self.dice.within(most.div_ceil(3)..=most);
        let words = (0..count).map(|index| {
            let word = self.dice.pick(&self.language.words);
            let at_edge = index == 0 || index == count - 1;
            if at_edge && !word.chars().all(char::is_alphabetic) { self.language.words[0] } else { word }
        });
        words.collect::<Vec<_>>().join(self.language.space)
    }

    /// Up to `most` words, with a capital.
    pub fn label(&mut self, most: usize) -> String {
        let mut label = self.words(most);
        if let Some(first) = label.get_mut(..1) {
            first.make_ascii_uppercase();
        }
        label
    }

    pub fn identifier(&mut self) -> &'static str {
        self.dice
            .pick(&["count", "price", "stock", "route", "batch", "score", "limit", "share", "depth", "rate"])
    }

    pub fn address(&mut self) -> String {
        format!("https://example.com/{}/{}", self.identifier(), self.dice.below(100))
    }
}
