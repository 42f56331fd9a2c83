//! Any bytes are a ROM or a one-line error, and any ROM makes a cartridge that can be used.

#![no_main]

use megascope::internals::{Cartridge, load_rom_from_bytes};

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    match load_rom_from_bytes("fuzz", file) {
        Err(error) => assert!(!error.to_string().contains('\n')),
        Ok(loaded) => {
            let mut cartridge = Cartridge::new(&loaded.rom);
            cartridge.load_battery(file);
            cartridge.write_word(0x20_0000, 0x1234);
            let Some(last_plain) = cartridge.plain_rom_length(&loaded.rom).checked_sub(2) else {
                return;
            };
            let word = cartridge.read_word(&loaded.rom, last_plain).expect("the ROM answers");
            assert_eq!(word.to_be_bytes(), loaded.rom.bytes()[last_plain as usize..][..2]);
        }
    }
});
