//! A small monospaced font of pen strokes, which stays smooth at any size.

use glam::{Vec2, vec2};

use crate::Picture;
use crate::theme::{INK, PAPER, Rgb};

/// The height of a capital in grid units. The grid runs from 0 to 4 across and from 0 to 9 up.
const CAPITAL: f32 = 7.0;
/// The grid row that letters stand on.
const BASELINE: f32 = 2.0;
/// From one letter to the next, in grid units.
const ADVANCE: f32 = 5.9;

/// Strokes apart by spaces; each is a row of points, and each point two digits: x, then y.
fn strokes(letter: char) -> &'static str {
    match letter {
        'a' => "17374642 45150403123243",
        'b' => "0902 0617374643321203",
        'c' => "4637170603123243",
        'd' => "4942 4637170603123243",
        'e' => "054546371706031242",
        'f' => "49392822 0747",
        'g' => "47413010 4637170604133344",
        'h' => "0902 0617374642",
        'i' => "172722 1232 2929",
        'j' => "2737312010 3939",
        'k' => "0902 3704 1542",
        'l' => "1929233242",
        'm' => "0207 06172622 26374642",
        'n' => "0702 0617374642",
        'o' => "170603123243463717",
        'p' => "0700 0617374643321203",
        'q' => "4740 4637170603123243",
        'r' => "1712 153747",
        's' => "4717061534433202",
        't' => "19132242 0747",
        'u' => "0703123243 4742",
        'v' => "072247",
        'w' => "0712263247",
        'x' => "0742 0247",
        'y' => "0722 47221000",
        'z' => "07470242",
        'A' => "022942 1434",
        'B' => "02093948473606 3645433202",
        'C' => "4839190803123243",
        'D' => "02092947442202",
        'E' => "49090242 0636",
        'F' => "490902 0636",
        'G' => "48391908031232434525",
        'H' => "0902 4942 0646",
        'I' => "1939 2922 1232",
        'J' => "4943321203",
        'K' => "0902 4905 1642",
        'L' => "090242",
        'M' => "0209254942",
        'N' => "02094249",
        'O' => "190803123243483919",
        'P' => "02093948463505",
        'Q' => "190803123243483919 2441",
        'R' => "02093948463505 2542",
        'S' => "483919080716354443321203",
        'T' => "0949 2922",
        'U' => "090312324349",
        'V' => "092249",
        'W' => "0912263249",
        'X' => "0942 0249",
        'Y' => "092549 2522",
        'Z' => "09490242",
        '0' => "190803123243483919",
        '1' => "072922 0242",
        '2' => "0819394846030242",
        '3' => "08193948473626 364543321203",
        '4' => "32390444",
        '5' => "490906364543321203",
        '6' => "39290703123243453606",
        '7' => "094912",
        '8' => "16070819394847361605031232434536",
        '9' => "12224448391908061545",
        '.' => "2222",
        ',' => "2211",
        ':' => "2222 2626",
        '-' => "1535",
        '_' => "0141",
        '/' => "0249",
        '(' => "39272331",
        ')' => "19272311",
        '[' => "39292131",
        ']' => "19292111",
        '+' => "0545 2723",
        '=' => "0646 0444",
        '\'' => "2927",
        '%' => "0249 0808 4343",
        '!' => "2925 2222",
        ' ' => "",
        _ => "08193948472524 2222",
    }
}

/// The width of `text` whose capitals are `size` pixels high.
pub(crate) fn text_width(text: &str, size: f32) -> f32 {
    text.chars().count() as f32 * ADVANCE * size / CAPITAL
}

impl Picture {
    /// Writes from `at`, the left end of the baseline, with capitals `size` pixels high.
    pub(crate) fn text(&mut self, text: &str, at: Vec2, size: f32, colour: Rgb) {
        let unit = size / CAPITAL;
        let pen = unit * 0.42;
        for (index, letter) in text.chars().enumerate() {
            let origin = vec2((at.x + index as f32 * ADVANCE * unit).round() + 0.5, at.y.round() - 0.5);
            let point = |digits: &[u8]| {
                origin + vec2(f32::from(digits[0] - b'0'), BASELINE - f32::from(digits[1] - b'0')) * unit
            };
            let segments: Vec<[Vec2; 2]> = (strokes(letter).split(' '))
                .flat_map(|stroke| stroke.as_bytes().windows(4).step_by(2))
                .map(|digits| [point(digits), point(&digits[2..])])
                .collect();
            self.paint(point(b"09") - pen - 1.0, point(b"40") + pen + 1.0, colour, |pixel| {
                let cover = |&[from, to]: &[Vec2; 2]| {
                    // A dot needs a broader pen to weigh as much as a stroke.
                    if from == to {
                        return pen * 1.6 + 0.5 - pixel.distance(from);
                    }
                    let share = ((pixel - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0);
                    pen + 0.5 - pixel.distance(from.lerp(to, share))
                };
                segments.iter().map(cover).fold(0.0, f32::max)
            });
        }
    }

    /// Text on a pale tag whose top left corner is `at`.
    pub(crate) fn tag(&mut self, text: &str, at: Vec2) {
        self.slab(at, at + vec2(text_width(text, 10.5) + 13.0, 22.0), 5.0, PAPER, 0.85);
        self.text(text, at + vec2(7.0, 17.0), 10.5, INK);
    }

    /// A number on a dark disc, which ties a close-up to its place in other panels.
    pub(crate) fn badge(&mut self, number: usize, centre: Vec2) {
        let text = number.to_string();
        self.disc(centre, 10.0, INK, 0.92);
        self.text(&text, centre + vec2(0.6 - text_width(&text, 9.5) / 2.0, 5.3), 9.5, PAPER);
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_glyph_is_made_of_whole_points_on_the_grid() {
        for stroke in (' '..='~').flat_map(|letter| super::strokes(letter).split_whitespace()) {
            assert!(stroke.len() >= 4 && stroke.len() % 2 == 0, "{stroke}");
            assert!(
                stroke.as_bytes().chunks(2).all(|point| point[0] <= b'4' && point[1].is_ascii_digit()),
                "{stroke}"
            );
        }
    }
}
