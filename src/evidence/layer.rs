//! A decoded view of a text, which remembers where each part came from.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use super::runs::{WORD, append};
use super::{Words, fold};

/// Stands between unrelated decoded runs; no match crosses it.
pub const BARRIER: char = '\u{1e}';

/// What a layer is for.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Readable,
    /// Encoded runs, turned round for the decoders alone.
    Reversed,
    /// Encoded runs under ROT13, for the decoders alone.
    Rotated,
}

impl Role {
    pub fn is_readable(self) -> bool {
        self == Self::Readable
    }
}

/// A part of a layer, which lasts until the next one starts.
struct Piece {
    start: usize,
    source: Range<usize>,
    /// Empty for text that was copied byte for byte.
    form: &'static str,
}

pub struct Layer<'a> {
    pub text: Cow<'a, str>,
    pub role: Role,
    pub depth: usize,
    parent: usize,
    pieces: Vec<Piece>,
    runs: OnceLock<Vec<Range<usize>>>,
    letters: OnceLock<Option<Vec<u8>>>,
    skeleton: OnceLock<Vec<u8>>,
    offsets: OnceLock<Vec<usize>>,
}

impl<'a> Layer<'a> {
    pub fn root(text: &'a str) -> Self {
        let text = Cow::Borrowed(text);
        Self { text, ..Decoded::default().into_layer(0, 0) }
    }

    /// The runs of ASCII letters and digits, which the decoders and the searches share.
    pub fn runs(&self) -> &[Range<usize>] {
        self.runs.get_or_init(|| WORD.runs(&*self.text))
    }

    /// The runs joined, in lower case, if the text is ASCII.
    fn letters(&self) -> Option<&[u8]> {
        let join = || {
            let (text, mut letters) = (self.text.as_bytes(), Vec::with_capacity(self.text.len()));
            for run in self.runs() {
                append(&mut letters, text, run);
            }
            letters.make_ascii_lowercase();
            letters
        };
        self.letters.get_or_init(|| self.text.is_ascii().then(join)).as_deref()
    }

    pub fn words(&self) -> Words<'_> {
        match self.letters() {
            Some(letters) => Words::of_ascii(&self.text, self.runs(), letters.to_vec()),
            None => Words::new(&self.text),
        }
    }

    pub fn skeleton(&self) -> &[u8] {
        self.skeleton.get_or_init(|| {
            self.letters().map_or_else(|| fold::skeleton(&self.text), fold::skeleton_of_letters)
        })
    }

    /// The characters behind a span of the skeleton, unless it splits one of them.
    pub fn unfold(&self, span: Range<usize>) -> Option<Range<usize>> {
        let offsets = self.offsets.get_or_init(|| fold::offsets(&self.text));
        let (first, last) = (*offsets.get(span.start)?, *offsets.get(span.end.checked_sub(1)?)?);
        let splits = offsets[..span.start].last() == Some(&first) || offsets.get(span.end) == Some(&last);
        (!splits).then(|| first..self.text.ceil_char_boundary(last + 1))
    }

    /// The parent layer, the span there that `span` came from, and the encoding between them.
    pub fn source_of(&self, span: &Range<usize>) -> Option<(usize, Range<usize>, &'static str)> {
        let from = self.pieces.partition_point(|piece| piece.start <= span.start);
        let to = self.pieces.partition_point(|piece| piece.start < span.end);
        let pieces = self.pieces.get(from.checked_sub(1)?..to)?;
        let (first, last) = (pieces.first()?, pieces.last()?);
        let start = match first.form {
            "" => first.source.start + (span.start - first.start),
            _ => first.source.start,
        };
        let end = match last.form {
            "" => last.source.start + (span.end - last.start),
            _ => last.source.end,
        };
        let form = pieces.iter().map(|piece| piece.form).find(|form| !form.is_empty());
        Some((self.parent, start..end.max(start), form.unwrap_or("")))
    }
}

/// A layer being built, either from separate runs or by replacing parts of the whole source.
#[derive(Default)]
pub struct Decoded {
    text: String,
    pieces: Vec<Piece>,
    role: Role,
}

impl Decoded {
    pub fn with_role(role: Role) -> Self {
        Self { role, ..Self::default() }
    }

    pub fn len(&self) -> usize {
        self.text.len()
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    /// Adds the meaning of one encoded run.
    pub fn push_run(&mut self, source: Range<usize>, meaning: &str, form: &'static str) {
        self.push(source, meaning, form);
        self.text.push(BARRIER);
    }

    /// Copies `whole` up to `source`, and puts `meaning` in its place.
    pub fn replace(&mut self, whole: &str, source: Range<usize>, meaning: &str, form: &'static str) {
        self.copy_up_to(whole, source.start);
        self.push(source, meaning, form);
    }

    /// Copies the rest of `whole`, if anything was replaced.
    pub fn finish(mut self, whole: &str) -> Self {
        if !self.pieces.is_empty() {
            self.copy_up_to(whole, whole.len());
        }
        self
    }

    pub fn into_layer(self, parent: usize, depth: usize) -> Layer<'static> {
        Layer {
            text: Cow::Owned(self.text),
            role: self.role,
            depth,
            parent,
            pieces: self.pieces,
            runs: OnceLock::new(),
            letters: OnceLock::new(),
            skeleton: OnceLock::new(),
            offsets: OnceLock::new(),
        }
    }

    fn copy_up_to(&mut self, whole: &str, end: usize) {
        let start = self.pieces.last().map_or(0, |piece| piece.source.end);
        if start < end {
            self.push(start..end, &whole[start..end], "");
        }
    }

    fn push(&mut self, source: Range<usize>, text: &str, form: &'static str) {
        let start = self.text.len();
        self.pieces.push(Piece { start, source, form });
        self.text.push_str(text);
    }
}
