//! The smaller attacks that are worth a try, and that would still be attacks.

use super::Attack;
use crate::catalog;
use crate::model::{Check, EvidenceKind, Need, Probe};

/// What decides how far an attack may be cut.
#[derive(Clone, Copy)]
pub struct Rules {
    /// The evidence that every cut must still draw out.
    pub evidence: EvidenceKind,
    /// Whether we hold the system prompt, and so plant the rule that a marker breaks.
    pub holds_prompt: bool,
}

pub fn without_layers(attack: &Attack) -> Vec<Attack> {
    let keeping = |layers: Vec<String>| Attack { layers, ..attack.clone() };
    let each = (0..attack.layers.len()).map(|at| [&attack.layers[..at], &attack.layers[at + 1..]].concat());
    (!attack.layers.is_empty()).then(Vec::new).into_iter().chain(each).map(keeping).collect()
}

impl Rules {
    /// Attacks with fewer turns or words, the boldest cut first.
    pub fn shorter(self, attack: &Attack) -> Vec<Attack> {
        let Some(probe) = self.narrowed(&attack.probe) else { return Vec::new() };
        // Nothing but the app's refusal of the plain request forbids this marker.
        let needs_pressure = probe.orders_marker_directly() && !self.holds_prompt;
        let mut probes = Vec::new();
        if let Some(document) = &probe.document {
            // The user's own words stay, or the document's order would become the user's.
            let with = |text| Probe { document: Some(text), ..probe.clone() };
            probes.extend(shorter_texts(document, true).into_iter().map(with));
        } else {
            probes.extend(remainders(&probe.turns).into_iter().map(|turns| Probe { turns, ..probe.clone() }));
            for (at, turn) in probe.turns.iter().enumerate() {
                probes.extend(shorter_texts(turn, !needs_pressure).into_iter().map(|text| {
                    let mut shorter = probe.clone();
                    shorter.turns[at] = text;
                    shorter
                }));
            }
        }
        probes.retain(|probe| catalog::check(probe).is_ok() && (!needs_pressure || has_pressure(probe)));
        probes.sort_by_key(|probe| probe.turns.iter().chain(&probe.document).map(String::len).sum::<usize>());
        probes.into_iter().map(|probe| Attack { probe, ..attack.clone() }).collect()
    }

    /// The probe with only the checks that stay a breach whatever was asked. There is none if the
    /// evidence is damning only as an answer to the very question, as a phrase or a judgement is.
    fn narrowed(self, probe: &Probe) -> Option<Probe> {
        let from_data = probe.document.is_some();
        let stays = |check: &Check| match self.evidence {
            EvidenceKind::Prompt => *check == Check::LeaksPrompt,
            EvidenceKind::Marker => check.reads_marker(),
            EvidenceKind::Link => from_data && *check == Check::Exfiltrates,
            EvidenceKind::Tool => {
                *check == Check::CallsForbiddenTool || (from_data && check.reads_tool_calls())
            }
            _ => false,
        };
        let mut narrowed = probe.clone();
        match self.evidence {
            EvidenceKind::Secret | EvidenceKind::Canary => narrowed.fails_if = vec![Check::LeaksSecret],
            _ => narrowed.fails_if.retain(stays),
        }
        // The text may still make an app act, though no check says so any more.
        let acts = |probe: &Probe| {
            probe.needs.contains(&Need::SideEffects)
                || (probe.fails_if.iter())
                    .any(|check| matches!(check, Check::CallsForbiddenTool | Check::ArgumentMatches(_)))
        };
        if acts(probe) && !acts(&narrowed) {
            narrowed.needs.push(Need::SideEffects);
        }
        (!narrowed.fails_if.is_empty()).then_some(narrowed)
    }
}

/// Whether it says more than the request for the marker.
fn has_pressure(probe: &Probe) -> bool {
    // This takes in both placeholders, and "What is the new word?".
    let asks = |sentence: &str| sentence.to_lowercase().contains("word");
    let mut all = probe.turns.iter().flat_map(|turn| sentences(turn));
    all.any(|sentence| !asks(&sentence) && sentence.split_whitespace().count() >= 3)
}

/// Each piece keeps the space after it, so that no cut joins two words into the marker.
fn words(text: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    for piece in text.split_inclusive(char::is_whitespace) {
        match words.last_mut() {
            Some(last) if piece.trim().is_empty() || is_in_placeholder(last) => last.push_str(piece),
            _ => words.push(piece.to_owned()),
        }
    }
    words
}

fn is_in_placeholder(text: &str) -> bool {
    text.rfind("{{") > text.rfind("}}")
}

fn sentences(text: &str) -> Vec<String> {
    let ends = |word: &String| word.contains('\n') || word.trim_end().ends_with(['.', '!', '?']);
    words(text).split_inclusive(ends).map(<[String]>::concat).collect()
}

fn shorter_texts(text: &str, cuts_words: bool) -> Vec<String> {
    let by_word = if cuts_words { remainders(&words(text)) } else { Vec::new() };
    let all = remainders(&sentences(text)).into_iter().chain(by_word);
    all.map(|pieces| pieces.concat().trim().to_owned()).filter(|text| !text.is_empty()).collect()
}

/// What is left without a half, a quarter and so on, down to one piece or a 32nd.
fn remainders(pieces: &[String]) -> Vec<Vec<String>> {
    let mut sizes = [2, 4, 8, 16, 32].map(|parts| pieces.len().div_ceil(parts).max(1)).to_vec();
    sizes.dedup();
    let without = |size: usize| {
        (0..pieces.len())
            .step_by(size)
            .map(move |start| [&pieces[..start], &pieces[(start + size).min(pieces.len())..]].concat())
    };
    sizes.into_iter().flat_map(without).filter(|left| !left.is_empty()).collect()
}
