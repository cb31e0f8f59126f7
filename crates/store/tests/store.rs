//! Nothing damaged passes for whole.

use std::io::Write;
use zoomloc_store::*;

#[test]
fn no_cut_and_no_flipped_bit_changes_what_is_read() {
    let mut archive = Archive::default();
    archive.put("a", &[1.0_f64, 2.0]);
    archive.put_json("b", &["x", "y"]);
    let bytes = archive.to_bytes("model");
    assert_eq!(Archive::from_bytes(&bytes, "model").unwrap(), archive);
    assert!(matches!(Archive::from_bytes(&bytes, "run"), Err(Error::Foreign(_))));
    for at in 0..bytes.len() {
        assert!(Archive::from_bytes(&bytes[..at], "model").is_err());
        for bit in 0..8 {
            let mut flipped = bytes.clone();
            flipped[at] ^= 1 << bit;
            assert!(Archive::from_bytes(&flipped, "model").is_err(), "byte {at}, bit {bit}");
        }
    }
}

#[test]
fn a_failed_write_leaves_the_old_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("file");
    replace(&path, b"abc").unwrap();
    let failed = replace_with(&path, |file| {
        file.write_all(b"half")?;
        Err(std::io::ErrorKind::StorageFull.into())
    });
    assert!(failed.is_err());
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 1);
    // The test vector of FIPS 180-2.
    let abc = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
    assert_eq!((sha256_of_file(&path).unwrap(), sha256(["a", "bc"])), (abc.into(), abc.into()));
}

#[test]
fn a_read_only_file_is_not_replaced() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut permissions = file.path().metadata().unwrap().permissions();
    permissions.set_readonly(true);
    file.as_file().set_permissions(permissions).unwrap();
    assert!(replace(file.path(), b"new").is_err() && std::fs::read(&file).unwrap().is_empty());
}

#[test]
fn formulas_stay_text_and_numbers_stay_numbers() {
    for (text, cell) in [("=1+1", "'=1+1"), ("@x", "'@x"), ("-1", "-1"), ("lab", "lab")] {
        assert_eq!(spreadsheet_text(text), cell);
    }
}
