//! Declares each public record once, with its defaults and allowed values, and lets the bindings
//! walk its fields. Not part of the public API.

use super::error::{Result, unknown_name};

pub use crate::base::error::{Within, invalid};

/// A struct declared with `record!`.
pub trait Record: Default {
    /// The field names, in order.
    const FIELDS: &'static [&'static str];

    /// Checks every field against its rule.
    fn validate(&self) -> Result<()>;
}

/// Visits the fields of type `T` in a record `R`.
pub trait Visitor<R, T> {
    /// Called once per field. The accessors are pointers, so that fields of one type share their code.
    fn field(&mut self, name: &'static str, get: fn(&R) -> &T, get_mut: fn(&mut R) -> &mut T);
}

/// A record whose every field type `V` can visit.
pub trait Fields<V>: Record {
    /// Visits the fields in order.
    fn each_field(visitor: &mut V);
}

/// An enum declared with `choice!`.
pub trait Choice: Copy + 'static {
    /// The variants, in order.
    const ALL: &'static [Self];
    /// Their names.
    const NAMES: &'static [&'static str];

    /// The position in `ALL`.
    fn index(self) -> usize;

    /// The variant of this name, in any letter case.
    fn parse(name: &str) -> Result<Self> {
        match Self::NAMES.iter().position(|known| known.eq_ignore_ascii_case(name)) {
            Some(index) => Ok(Self::ALL[index]),
            None => Err(unknown_name("value", name, Self::NAMES)),
        }
    }
}

/// Each field reads `name: type [= default] [=> rule];`, with rules from [`crate::base::validate`].
macro_rules! record {
    (
        $(#[$meta:meta])*
        pub struct $name:ident {
            $($(#[$doc:meta])* $field:ident: $type:ty $(= $default:expr)? $(=> $rule:expr)?;)*
        }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub struct $name {
            $($(#[$doc])* pub $field: $type,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $crate::base::reflect::record!(@default $($default)?),)* }
            }
        }

        impl $crate::base::reflect::Record for $name {
            const FIELDS: &'static [&'static str] = &[$(stringify!($field)),*];

            fn validate(&self) -> $crate::base::error::Result<()> {
                $($($crate::base::error::Within::within(($rule)(&self.$field), stringify!($field))?;)?)*
                Ok(())
            }
        }

        impl<V> $crate::base::reflect::Fields<V> for $name
        where
            $(V: $crate::base::reflect::Visitor<$name, $type>,)*
        {
            fn each_field(visitor: &mut V) {
                $(<V as $crate::base::reflect::Visitor<$name, $type>>::field(
                    visitor,
                    stringify!($field),
                    |row| &row.$field,
                    |row| &mut row.$field,
                );)*
            }
        }
    };
    (@default) => { Default::default() };
    (@default $default:expr) => { $default };
}

/// The first variant is the default. The wire numbers them in order, so add new ones last.
macro_rules! choice {
    (
        $(#[$meta:meta])*
        pub enum $name:ident { $($(#[$doc:meta])* $variant:ident = $text:literal,)* }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum $name { $($(#[$doc])* $variant,)* }

        impl Default for $name {
            fn default() -> Self {
                <Self as $crate::base::reflect::Choice>::ALL[0]
            }
        }

        impl $crate::base::reflect::Choice for $name {
            const ALL: &'static [Self] = &[$(Self::$variant),*];
            const NAMES: &'static [&'static str] = &[$($text),*];

            fn index(self) -> usize {
                self as usize
            }
        }
    };
}

pub(crate) use {choice, record};
