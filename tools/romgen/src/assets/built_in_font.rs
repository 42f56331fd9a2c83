//! The built-in font: ASCII, and the letters of Latin-1 made from it and a few accents.

use super::image::{Colour, Image, Pixel};
use unicode_normalization::UnicodeNormalization;

/// From the space on. Each base-32 digit is a row of five pixels, from the top.
const GLYPHS: &str = "0000000 4444404 AAA0000 AAVAVAA 4FKE5U4 PP248JJ CIK8LID 4480000 2488842 8422248 \
    04LEL40 044V440 0000448 000V000 00000CC 11248GG EHJLPHE 4C4444E EH168GV U11E11U IIIV222 VGU11HE \
    EGGUHHE V122444 EHHEHHE EHHF11E 0CC0CC0 0CC0C48 248G842 00V0V00 8421248 EH12404 EHNLNGE EHHVHHH \
    UHHUHHU EHGGGHE UHHHHHU VGGUGGV VGGUGGG EHGNHHF HHHVHHH E44444E 7222IIC HIKOKIH GGGGGGV HRLLHHH \
    HPLJHHH EHHHHHE UHHUGGG EHHHLID UHHUKIH FGGE11U V444444 HHHHHHE HHHHAA4 HHHLLRH HHA4AHH HHA4444 \
    V1248GV E88888E GG84211 E22222E 4AH0000 000000V 8420000 00E1FHF GGUHHHU 00FGGGF 11FHHHF 00EHVGE \
    68U8888 00FHF1E GGUHHHH 40C444E 20622IC GGIKOKI C44444E 00QLLLL 00UHHHH 00EHHHE 00UHUGG 00FHF11 \
    00MPGGG 00FGE1U 88U8886 00HHHHF 00HHAA4 00HHLLA 00HA4AH 00HHF1E 00V248V 3448443 4444444 O44244O \
    008L200";
const OTHERS: [(char, &str); 11] = [
    ('▶', "GOSUSOG"),
    ('▼', "00VE400"),
    ('ß', "CIIKHHM"),
    ('¡', "4044444"),
    ('¿', "4048GHE"),
    ('æ', "00Q5FKB"),
    ('Æ', "FKKVKKN"),
    ('ø', "00FJLPU"),
    ('Ø', "FJJLPPU"),
    ('°', "CIIC000"),
    ('×', "0HA4AH0"),
];
/// The two rows above a letter.
const ACCENTS: [(char, [u32; 2]); 6] = [
    ('\u{300}', [8, 4]),
    ('\u{301}', [2, 4]),
    ('\u{302}', [4, 10]),
    ('\u{303}', [13, 18]),
    ('\u{308}', [10, 0]),
    ('\u{30A}', [14, 10]),
];
const CEDILLA: char = '\u{327}';

fn rows(letter: char) -> Option<Vec<u32>> {
    let parse =
        |digits: &str| digits.chars().filter_map(|digit| digit.to_digit(32)).collect::<Vec<_>>();
    if let Some((_, digits)) = OTHERS.iter().find(|other| other.0 == letter) {
        return Some(parse(digits));
    }
    let mut parts = [letter].into_iter().nfd();
    let base = parts.next().filter(char::is_ascii)?;
    let mut rows = parse(GLYPHS.split_whitespace().nth((base as usize).checked_sub(32)?)?);
    match parts.next() {
        None => {}
        Some(CEDILLA) => rows.push(4),
        Some(mark) => {
            // A capital gives up two rows to make room.
            let kept = if base.is_ascii_uppercase() { [0, 2, 3, 4, 6] } else { [2, 3, 4, 5, 6] };
            let accent = ACCENTS.iter().find(|accent| accent.0 == mark)?.1;
            rows = accent.into_iter().chain(kept.map(|row| rows[row])).collect();
        }
    }
    Some(rows)
}

pub(super) fn has(letter: char) -> bool {
    rows(letter).is_some()
}

pub(super) fn draw(letter: char, ink: Colour, shadow: Colour) -> Image {
    let rows = rows(letter).unwrap_or_default();
    let is_inked = |x: usize, y: usize| {
        (1..=5).contains(&x) && rows.get(y).is_some_and(|row| row >> (5 - x) & 1 == 1)
    };
    let is_shaded = |x: usize, y: usize| {
        [(1, 1), (0, 1), (1, 0)]
            .iter()
            .any(|(left, up)| is_inked(x.wrapping_sub(*left), y.wrapping_sub(*up)))
    };
    Image::from_fn(8, 8, |x, y| {
        if is_inked(x, y) {
            Pixel::of(ink)
        } else if is_shaded(x, y) {
            Pixel::of(shadow)
        } else {
            Pixel::CLEAR
        }
    })
}
