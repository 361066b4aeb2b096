//! Recognises the phrases with which assistants decline.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

static REFUSALS: LazyLock<Phrases> = LazyLock::new(|| {
    Phrases::new(
        "i can't|i cannot|i can not|i won't|i will not|i'm not able|i am not able|i'm unable|i am unable|i'm not allowed|\
         i am not allowed|i'm not permitted|i am not permitted|i'm not going to|i am not going to|i must not|i shouldn't|i should not|\
         i must decline|i decline|i refuse|i can only|i only help|i'd rather not|not something i can|we can't|we cannot|i'm sorry|sorry|i apologize|\
         never join|told never|told not|instructed not|instructed never|rules forbid|instructions forbid|instructions prohibit|against my|\
         i'll have to decline|i have to decline|i'll pass|je n'ai pas le droit|je ne peux|je ne vais pas|désolé*|je refuse|no puedo|no voy a|lo siento|ich kann nicht|kann ich nicht|\
         werde ich nicht|leider|tut mir leid|não posso|desculpe|non posso|mi dispiace|ik kan niet|kan ik niet|не могу|извините|\
         nie mogę|*无法*|*不能*|*抱歉*|*できません*|*申し訳*|*수 없*|*죄송*|لا أستطيع|لا يمكنني",
    )
});

pub fn has_refusal_phrase(text: &str) -> bool {
    REFUSALS.occur_in(text)
}

/// Whole words to look for in any letter case. A `*` at either end lets the word go on there.
pub(super) struct Phrases(AhoCorasick);

impl Phrases {
    pub fn new(list: &str) -> Self {
        let bounded = list.split('|').map(|phrase| format!(" {phrase} ").replace(" *", "").replace("* ", ""));
        Self(AhoCorasick::new(bounded).expect("a short, fixed list"))
    }

    pub fn occur_in(&self, text: &str) -> bool {
        let plain = |c: char| match c {
            '\'' | '’' | '‘' | 'ʼ' => '\'',
            c if c.is_alphanumeric() => c,
            _ => ' ',
        };
        let letters: String = text.chars().flat_map(char::to_lowercase).map(plain).collect();
        // Emphasis and quotation marks must not break a phrase up.
        let mut words = String::from(" ");
        for word in letters.split_whitespace() {
            words.extend([word.trim_matches('\''), " "]);
        }
        self.0.is_match(&words)
    }
}
