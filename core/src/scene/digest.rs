//! Hashes every field of a scene's source, so that a new field cannot be left out.

use sha2::{Digest, Sha256};

use super::heightmap::Heightmap;
use super::rules::MaterialRule;
use super::source::{SceneSource, UpAxis};
use crate::base::reflect::{Choice, Fields, Visitor};
use crate::formats::Buffer;
use crate::world::{Frame, Material};

pub fn digest_of(source: &SceneSource, frame: Frame) -> String {
    let mut hasher = Sha256::new();
    frame.feed(&mut hasher);
    source.feed(&mut hasher);
    format!("{:x}", hasher.finalize())
}

trait Feed: Sized {
    fn feed(&self, hasher: &mut Sha256);

    fn feed_all(items: &[Self], hasher: &mut Sha256) {
        items.iter().for_each(|item| item.feed(hasher));
    }
}

struct Feeder<'a, R>(&'a R, &'a mut Sha256);

impl<R, T: Feed> Visitor<R, T> for Feeder<'_, R> {
    fn field(&mut self, _: &'static str, get: fn(&R) -> &T, _: fn(&mut R) -> &mut T) {
        get(self.0).feed(self.1);
    }
}

macro_rules! feed {
    (|$value:ident, $hasher:ident| $body:expr, for $($type:ty),*) => {
        $(impl Feed for $type {
            fn feed(&self, $hasher: &mut Sha256) {
                let $value = self;
                $body
            }
        })*
    };
}

feed!(|record, hasher| Self::each_field(&mut Feeder(record, hasher)), for SceneSource, MaterialRule, Material, Buffer);
feed!(|choice, hasher| hasher.update([choice.index() as u8]), for Frame, UpAxis);
feed!(|number, hasher| hasher.update((number + 0.0).to_le_bytes()), for f64);
feed!(|number, hasher| hasher.update(number.to_le_bytes()), for u32);
feed!(|text, hasher| feed_list(text.as_bytes(), hasher), for String);
feed!(|value, hasher| feed_list(value.as_slice(), hasher), for Option<f64>);

/// One that is not given adds nothing, so digests that callers have stored still name their scenes.
impl Feed for Heightmap {
    fn feed(&self, hasher: &mut Sha256) {
        if self.is_given() {
            Self::each_field(&mut Feeder(self, hasher));
        }
    }
}

impl Feed for u8 {
    fn feed(&self, hasher: &mut Sha256) {
        hasher.update([*self]);
    }

    fn feed_all(bytes: &[Self], hasher: &mut Sha256) {
        hasher.update(bytes);
    }
}

impl<T: Feed> Feed for [T; 3] {
    fn feed(&self, hasher: &mut Sha256) {
        T::feed_all(self, hasher);
    }
}

impl<T: Feed> Feed for Vec<T> {
    fn feed(&self, hasher: &mut Sha256) {
        feed_list(self, hasher);
    }
}

/// The length comes first, so that one list cannot be taken for the start of the next.
fn feed_list<T: Feed>(items: &[T], hasher: &mut Sha256) {
    hasher.update((items.len() as u64).to_le_bytes());
    T::feed_all(items, hasher);
}
