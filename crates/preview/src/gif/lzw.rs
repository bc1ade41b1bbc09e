//! LZW that may take a longer string of nearly the right colours for the right ones.
//!
//! A moving camera changes every pixel a little, which exact LZW pays for in full.

use glam::IVec3;

use super::UNCHANGED;
use crate::theme::Rgb;

const INDEX_BITS: u8 = 8;
const CLEAR: usize = 1 << INDEX_BITS;
const END: usize = CLEAR + 1;
const WIDEST_CODE: u32 = 12;

/// One frame to compress. Its lists have an entry for each pixel.
pub(super) struct Job<'a> {
    pub colours: &'a [Rgb; 256],
    pub wanted: &'a [Rgb],
    pub nearest: &'a [u8],
    /// How far each may stray.
    pub slack: &'a [u8],
    /// The drift that is allowed even where there is less slack.
    pub loss: u8,
}

/// A string of the dictionary: a shorter string and one more index. A link of 0 is none.
#[derive(Clone, Copy, Default)]
struct Entry {
    index: u8,
    prefix: usize,
    first_child: usize,
    sibling: usize,
}

/// A string that fits the pixels from some start.
#[derive(Clone, Copy)]
struct Match {
    code: usize,
    first: u8,
    length: usize,
    /// The recent error, which fades by a quarter with each pixel. Bounding it forbids streaks.
    drift: IVec3,
    error: i64,
}

impl Match {
    fn beats(&self, other: &Self) -> bool {
        (self.length, -self.error) > (other.length, -other.error)
    }
}

struct Dictionary(Vec<Entry>);

impl Dictionary {
    fn new() -> Self {
        Self((0..=END).map(|code| Entry { index: code as u8, ..Entry::default() }).collect())
    }

    fn push(&mut self, prefix: usize, index: u8) {
        let code = self.0.len();
        let sibling = std::mem::replace(&mut self.0[prefix].first_child, code);
        self.0.push(Entry { index, prefix, first_child: 0, sibling });
    }

    fn pop(&mut self) {
        if let Some(Entry { prefix, sibling, .. }) = self.0.pop() {
            self.0[prefix].first_child = sibling;
        }
    }
}

/// Codes packed from the lowest bit up.
struct Bits {
    bytes: Vec<u8>,
    pending: u32,
    count: u32,
}

impl Bits {
    /// Writes `code` in as many bits as the code `highest` needs.
    fn put(&mut self, code: usize, highest: usize) {
        self.pending |= (code as u32) << self.count;
        self.count += (highest.ilog2() + 1).min(WIDEST_CODE);
        while self.count >= 8 {
            self.bytes.push(self.pending as u8);
            (self.pending, self.count) = (self.pending >> 8, self.count - 8);
        }
    }
}

impl Job<'_> {
    /// The frame's data, led by its code size. `shown` goes from the last frame's indices to this one's.
    pub fn compress(&self, shown: &mut [u8]) -> Vec<u8> {
        let mut bits = Bits { bytes: vec![INDEX_BITS], pending: 0, count: 0 };
        let (mut dictionary, mut previous, mut start, mut open) = (Dictionary::new(), None, 0, Vec::new());
        bits.put(CLEAR, END);
        while start < shown.len() {
            if dictionary.0.len() == 1 << WIDEST_CODE {
                bits.put(CLEAR, dictionary.0.len());
                (dictionary, previous) = (Dictionary::new(), None);
            }
            // A string's first index completes the entry that the string before began.
            let mut longest_from = |first: u8| {
                previous.inspect(|&previous| dictionary.push(previous, first));
                let found = self.longest(&dictionary, first, start, shown, &mut open);
                previous.inspect(|_| dictionary.pop());
                found
            };
            let found = [UNCHANGED, self.nearest[start]].into_iter().filter_map(&mut longest_from);
            let best = found.reduce(|a, b| if b.beats(&a) { b } else { a }).expect("the nearest colour fits");
            previous.replace(best.code).inspect(|&previous| dictionary.push(previous, best.first));
            bits.put(best.code, dictionary.0.len() - 1);

            let mut entry = dictionary.0[best.code];
            for pixel in shown[start..start + best.length].iter_mut().rev() {
                *pixel = if entry.index == UNCHANGED { *pixel } else { entry.index };
                entry = dictionary.0[entry.prefix];
            }
            start += best.length;
        }
        bits.put(END, dictionary.0.len());
        bits.bytes.extend((bits.count > 0).then_some(bits.pending as u8));
        bits.bytes
    }

    /// The best string that begins with `first` and fits from the pixel `start`. `open` is working memory.
    fn longest(
        &self,
        dictionary: &Dictionary,
        first: u8,
        start: usize,
        shown: &[u8],
        open: &mut Vec<Match>,
    ) -> Option<Match> {
        let extended = |from: &Match, code: usize| {
            let (pixel, index) = (start + from.length, dictionary.0[code].index);
            let index = if index == UNCHANGED { *shown.get(pixel)? } else { index };
            let wide = |colour: Rgb| IVec3::from(colour.map(i32::from));
            let miss = wide(self.colours[usize::from(index)]) - wide(*self.wanted.get(pixel)?);
            let drift = from.drift * 3 / 4 + miss;
            let slack = i32::from(self.slack[pixel]);
            let most_drift = slack.max(self.loss.into());
            let is_near = index != UNCHANGED
                && miss.abs().max_element() < slack
                && drift.abs().max_element() <= most_drift;
            let drift = drift.clamp(IVec3::splat(-most_drift), IVec3::splat(most_drift));
            let error = from.error + i64::from(miss.length_squared());
            (is_near || index == self.nearest[pixel]).then_some(Match {
                code,
                first,
                length: from.length + 1,
                drift,
                error,
            })
        };
        let nothing = Match { code: 0, first, length: 0, drift: IVec3::ZERO, error: 0 };
        let mut best = extended(&nothing, first.into())?;
        open.push(best);
        while let Some(from) = open.pop() {
            best = if from.beats(&best) { from } else { best };
            let mut child = dictionary.0[from.code].first_child;
            while child != 0 {
                open.extend(extended(&from, child));
                child = dictionary.0[child].sibling;
            }
        }
        Some(best)
    }
}
