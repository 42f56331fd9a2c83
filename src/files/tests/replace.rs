use crate::files::replace_file;
use std::fs;

#[test]
fn a_file_is_created_and_replaced_with_nothing_left_over() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("partie sauvée.srm");
    for contents in ["the first", "next"] {
        replace_file(&path, contents.as_bytes()).unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), contents);
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn links_and_permissions_are_respected() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let [link, target] = ["link", "target"].map(|name| folder.path().join(name));
    symlink("target", &link).unwrap();
    replace_file(&link, b"one").unwrap();
    fs::set_permissions(&target, PermissionsExt::from_mode(0o640)).unwrap();
    replace_file(&link, b"two").unwrap();
    assert!(link.is_symlink());
    assert_eq!(target.metadata().unwrap().permissions().mode() & 0o777, 0o640);

    fs::set_permissions(&target, PermissionsExt::from_mode(0o440)).unwrap();
    assert!(replace_file(&link, b"three").is_err());
    assert_eq!(fs::read(&target).unwrap(), b"two");
}
