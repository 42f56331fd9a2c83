use super::applying::patched_image;
use super::{Refusal, bps, ips};
use crate::files::{Slot, load_rom_from_bytes};

/// With a header, and with bytes that often equal their neighbours, as a game's do.
fn game(length: usize) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut image: Vec<u8> = (0..length).map(|_| random.u8(0..4)).collect();
    image[0x100..0x110].copy_from_slice(b"SEGA MEGA DRIVE ");
    image
}

fn applied(patch: &[u8], file: &[u8]) -> Result<Vec<u8>, Refusal> {
    let slot = Slot::new(load_rom_from_bytes("game", file).unwrap(), "game", None).unwrap();
    patched_image(patch, &slot).map(|(image, _)| image)
}

#[test]
fn ips_writes_repeats_grows_and_cuts() {
    let source = game(0x400);
    let patch = b"PATCH\0\x02\0\0\x02\xAB\xCD\0\x04\x02\0\0\0\x03\x77EOF";
    let mut expected = [&source[..], &[0, 0, 0x77, 0x77, 0x77]].concat();
    expected[0x200..0x202].copy_from_slice(&[0xAB, 0xCD]);
    assert_eq!(applied(patch, &source).unwrap(), expected);
    assert_eq!(applied(&[&patch[..], b"\r\n"].concat(), &source).unwrap(), expected);
    assert_eq!(applied(&[&patch[..], b"\0\x03\0"].concat(), &source).unwrap(), expected[..0x300]);
    assert_eq!(applied(b"PATCHEOF\0\0\0", &source), Err(Refusal::TooShort(0)));
    for length in ips::SIGNATURE.len()..patch.len() {
        assert!(matches!(applied(&patch[..length], &source), Err(Refusal::Damaged(_))));
    }
}

#[test]
fn an_ips_record_at_the_offset_eof_is_read_and_never_written() {
    let read = ips::Ips::parse(b"PATCHEOF\0\x01\x55EOF").unwrap().apply(&[]);
    assert_eq!((read.len(), read.last()), (0x45_4F47, Some(&0x55)));
    assert_eq!(ips::between(&vec![0; read.len()], &read), b"PATCHEOE\0\x02\0\x55EOF");
}

#[test]
fn bps_has_four_actions() {
    let source = b"abcdefgh";
    let target = b"abXYghcdcdcdc";
    let actions = b"BPS1\x88\x8D\x82hi\x84\x85XY\x86\x8C\x86\x8D\x93\x8C";
    let patch = bps::sealed(actions.to_vec(), source, target);
    assert_eq!(bps::Bps::parse(&patch).unwrap().apply(source).unwrap(), target);
    let mut number = Vec::new();
    [127, 128, 16_512].into_iter().for_each(|it| bps::put_number(&mut number, it));
    assert_eq!(number, [0xFF, 0, 0x80, 0, 0, 0x80]);
}

#[test]
fn each_checksum_of_bps_has_its_refusal() {
    let (source, target) = (game(0x400), game(0x500));
    let mut patch = bps::between(&source, &target);
    assert_eq!(applied(&patch, &target), Err(Refusal::AlreadyPatched));
    assert!(matches!(applied(&patch, &game(0x402)), Err(Refusal::WrongBase { .. })));
    let mistaken = bps::sealed(patch[..patch.len() - 12].to_vec(), &source, &source);
    assert!(applied(&mistaken, &source).unwrap_err().to_string().contains("ROM that it makes"));
    patch[20] ^= 1;
    assert!(applied(&patch, &source).unwrap_err().to_string().contains("its own checksum"));
}

#[test]
fn any_actions_under_a_right_checksum_end_in_a_refusal() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..2000 {
        let mut patch = b"BPS1\x88\xC0\x80".to_vec();
        patch.extend((0..random.usize(..24)).map(|_| random.u8(..)));
        let patch = bps::sealed(patch, b"abcdefgh", b"");
        assert!(bps::Bps::parse(&patch).unwrap().apply(b"abcdefgh").is_err());
    }
}

#[test]
fn a_patch_may_be_for_the_plain_image_or_for_the_file() {
    let plain: fn(&[u8]) -> Vec<u8> = <[u8]>::to_vec;
    let swapped = |image: &[u8]| image.chunks(2).flat_map(|word| [word[1], word[0]]).collect();
    let smd = |image: &[u8]| {
        let halves = image.chunks(0x4000).flat_map(|block| [&block[1..], block]);
        [0; 512].iter().chain(halves.flat_map(|half| half.iter().step_by(2))).copied().collect()
    };
    let source = game(0x8000);
    for length in [0x4000, 0x8000, 0x1_C000] {
        let mut target = source.clone();
        target.resize(length, 0xFF);
        (0x300..0x4000).step_by(97).for_each(|at| target[at] ^= 1);
        for stored in [plain, swapped, smd] {
            for made_for in [plain, stored] {
                for between in [ips::between, bps::between] {
                    let patch = between(&made_for(&source), &made_for(&target));
                    assert!(applied(&patch, &stored(&source)).unwrap() == target);
                }
            }
        }
    }
}
