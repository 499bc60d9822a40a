#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| deice::fuzzing::ptx_file(bytes));
