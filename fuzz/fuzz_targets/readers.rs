#![no_main]

libfuzzer_sys::fuzz_target!(init: dil_properties::worker::serve_if_asked(), |input: &[u8]| {
    dil_properties::readers::check(input);
});
