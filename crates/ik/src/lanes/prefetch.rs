//! Asks for memory before it is needed. A crowd's state does not fit in a core's cache, and waiting for each actor's
//! costs as much as a good part of its arithmetic.

/// Starts to bring the bytes of `value` into the processor's cache. It changes nothing but speed.
#[doc(hidden)]
#[inline(always)]
pub fn prefetch<T: ?Sized>(value: &T) {
    cfg_select! {
        target_arch = "x86_64" => {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};

            const LINE: usize = 64;
            fearless_simd::kernel!(
                #[inline]
                fn ask(_proof: Sse2, address: *const i8) {
                    _mm_prefetch::<_MM_HINT_T0>(address);
                }
            );
            let (start, size) = (std::ptr::from_ref(value).cast::<i8>(), size_of_val(value));
            if let Some(proof) = fearless_simd::Level::baseline().as_sse2().filter(|_| size > 0) {
                let (mut line, end) = (start.map_addr(|address| address & !(LINE - 1)), start.wrapping_add(size));
                while line < end {
                    ask(proof, line);
                    line = line.wrapping_add(LINE);
                }
            }
        }
        _ => {
            _ = value;
        }
    }
}
