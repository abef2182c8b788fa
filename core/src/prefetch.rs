//! Seeds and ranks lead to places all over memory. Asking for each well before it is read hides the wait.

/// Any place will do. Only x86-64 has a stable way to ask.
#[inline(always)]
#[allow(unsafe_code)]
pub fn prefetch<T>(values: &[T], place: usize) {
    let _address = values.as_ptr().wrapping_add(place);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: SSE is part of x86-64, and a prefetch of any address is only a hint.
    unsafe {
        std::arch::x86_64::_mm_prefetch(_address.cast(), std::arch::x86_64::_MM_HINT_T0);
    }
}
