//! Names in the banks of a ROM that lie above the cartridge's 4 MiB.

#[test]
fn a_far_name_reads_the_roms_bytes() {
    let mut rom = vec![0; 0x50_0000];
    let parts: [(usize, &[u8]); 4] = [
        (0, &[0, 0xFF, 0xFE, 0, 0, 0, 2, 0]),
        (0x100, b"SEGA SSF"),
        (0x200, &[0x60, 0xFE]),
        (0x48_0000, &[0x12, 0x34]),
    ];
    for (address, bytes) in parts {
        rom[address..][..bytes.len()].copy_from_slice(bytes);
    }
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("rom.bin"), rom).unwrap();
    std::fs::write(folder.path().join("symbol.txt"), "200 T start\n480000 T far_table\n").unwrap();
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_megascope"));
    command.args(["inspect", "--frame", "1", "--eval", "*(u16*)&far_table"]).arg(folder.path());
    assert_eq!(String::from_utf8_lossy(&command.output().unwrap().stdout).trim(), "4660");
}
