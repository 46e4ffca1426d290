//! The lesser and the greater of two numbers, each in one instruction that also works on vectors.
//!
//! `f64::min` and `f64::max` take more, since they take care over NaN. These give `a` if either is NaN.

#[inline(always)]
pub fn lesser<T: PartialOrd>(a: T, b: T) -> T {
    if b < a { b } else { a }
}

#[inline(always)]
pub fn greater<T: PartialOrd>(a: T, b: T) -> T {
    if b > a { b } else { a }
}
