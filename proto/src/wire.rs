//! How each kind of field crosses the wire. Zero there stands for the core's default.

use limen_core::reflect::{Choice, invalid};
use limen_core::{Level, Result, Scene, SceneSource};

use crate::v1::{self, OptionalDouble, OptionalId, OptionalXyz, Xyz};

/// A core value that travels as `W`.
pub trait Wire<W>: Sized {
    /// The value as it is sent.
    fn into_wire(self) -> W;
    /// The value that was sent, or `default` where nothing was.
    fn from_wire(wire: W, default: Self) -> Result<Self>;
}

/// Defines one pairing by its two directions.
macro_rules! pairing {
    ($core:ty => $wire:ty, |$value:pat_param| $into:expr, |$sent:pat_param, $default:pat_param| $from:expr) => {
        impl $crate::wire::Wire<$wire> for $core {
            #[inline]
            fn into_wire(self) -> $wire {
                let $value = self;
                $into
            }

            #[inline]
            fn from_wire($sent: $wire, $default: Self) -> limen_core::Result<Self> {
                $from
            }
        }
    };
}
pub(crate) use pairing;

macro_rules! literal {
    ($($type:ty),*) => { $(pairing!($type => $type, |value| value, |sent, _| Ok(sent));)* };
}

literal!(
    bool,
    i64,
    u32,
    u64,
    String,
    Vec<u8>,
    Vec<bool>,
    Vec<u32>,
    Vec<i64>,
    Vec<f64>,
    Vec<String>,
    Vec<Vec<u8>>
);

pairing!(f64 => f64, |value| value, |sent, default| Ok(if sent == 0.0 { default } else { sent }));
pairing!(Option<f64> => f64, |value| value.unwrap_or(0.0), |sent, _| Ok((sent != 0.0).then_some(sent)));
pairing!(Option<u32> => u32, |value| value.unwrap_or(0), |sent, _| Ok((sent != 0).then_some(sent)));

// A value without its `set` flag still counts: dropping it in silence would be the worse surprise.
pairing!(
    Option<f64> => Option<OptionalDouble>,
    |value| value.map(|value| OptionalDouble { set: true, value }),
    |sent, _| Ok(sent.filter(|sent| sent.set || sent.value != 0.0).map(|sent| sent.value))
);
pairing!(
    Option<i64> => Option<OptionalId>,
    |value| value.map(|value| OptionalId { set: true, value }),
    |sent, _| Ok(sent.filter(|sent| sent.set || sent.value != 0).map(|sent| sent.value))
);
pairing!(
    f64 => Option<OptionalDouble>,
    |value| Some(value).into_wire(),
    |sent, default| Ok(Option::<f64>::from_wire(sent, None)?.unwrap_or(default))
);

pairing!(
    [f64; 3] => Option<Xyz>,
    |[x, y, z]| Some(Xyz { x, y, z }),
    |sent, _| Ok(sent.map_or([0.0; 3], |Xyz { x, y, z }| [x, y, z]))
);
pairing!(
    Option<[f64; 3]> => Option<Xyz>,
    |value| value.and_then(Wire::into_wire),
    |sent, _| Ok(Some(<[f64; 3]>::from_wire(sent, [0.0; 3])?).filter(|vector| *vector != [0.0; 3]))
);

pairing!(
    Option<[f64; 3]> => Option<OptionalXyz>,
    |value| value.map(|value| OptionalXyz { set: true, value: value.into_wire() }),
    |sent, _| {
        let OptionalXyz { set, value } = sent.unwrap_or_default();
        Ok(Option::from_wire(value, None)?.or(set.then_some([0.0; 3])))
    }
);

pairing!(Vec<[f64; 3]> => Vec<f64>, |rows| rows.into_flattened(), |sent, _| tuples(&sent));
pairing!(Vec<[f64; 2]> => Vec<f64>, |rows| rows.into_flattened(), |sent, _| tuples(&sent));
pairing!(Vec<[u32; 3]> => Vec<u32>, |rows| rows.into_flattened(), |sent, _| tuples(&sent));

fn tuples<T: Copy, const N: usize>(values: &[T]) -> Result<Vec<[T; N]>> {
    match values.as_chunks() {
        (tuples, []) => Ok(tuples.to_vec()),
        _ => Err(invalid(format_args!(
            "has {} values, which is not a multiple of {N}",
            values.len()
        ))),
    }
}

pairing!(Level => u32, |level| level.index() as u32, |sent, default| match sent {
    0 => Ok(default),
    _ => Level::ALL.get(sent as usize).copied().ok_or_else(|| invalid(format_args!("must be from 0 to 3, not {sent}"))),
});

pairing!(
    Scene => Option<v1::SceneSource>,
    |scene| scene.source().clone().into_wire(),
    |sent, _| Ok(SceneSource::from_wire(sent, SceneSource::default())?.into())
);
pairing!(
    Option<Scene> => Option<v1::SceneSource>,
    |scene| scene.and_then(Wire::into_wire),
    |sent, _| Ok(Some(Scene::from_wire(sent, Scene::default())?).filter(|scene| *scene != Scene::default()))
);

/// Pairs enums. On the wire they count from 1, in the core's order.
macro_rules! enums {
    ($($core:ident => $wire:ident,)*) => {
        $($crate::wire::pairing!(
            limen_core::$core => i32,
            |value| limen_core::reflect::Choice::index(value) as i32 + 1,
            |sent, default| $crate::wire::choice(sent, default)
        );)*

        #[test]
        fn enums_have_the_same_values_in_the_core_and_on_the_wire() {
            use limen_core::reflect::Choice;
            $(
                let on_wire: Vec<_> = (1..).map_while(|number| $crate::v1::$wire::try_from(number).ok()).collect();
                let prefix = $crate::v1::$wire::Unspecified.as_str_name().trim_end_matches("UNSPECIFIED");
                let names: Vec<_> = on_wire.iter().map(|value| value.as_str_name()[prefix.len()..].to_lowercase()).collect();
                assert_eq!(names, limen_core::$core::NAMES);
            )*
        }
    };
}

pub fn choice<C: Choice>(sent: i32, default: C) -> Result<C> {
    match usize::try_from(sent) {
        Ok(0) => Ok(default),
        Ok(number) if number <= C::ALL.len() => Ok(C::ALL[number - 1]),
        _ => Err(invalid(format_args!(
            "unknown value {sent}; this release knows 0 to {}",
            C::ALL.len()
        ))),
    }
}

/// Pairs records by their field names. It fails to compile if either side has a field more.
macro_rules! messages {
    ($($core:ident => $wire:ident { $($field:ident),* $(,)? })*) => {$(
        const _: () = assert!(
            <limen_core::$core as limen_core::reflect::Record>::FIELDS.len() == [$(stringify!($field)),*].len(),
            concat!("a field of ", stringify!($core), " is not on the wire"),
        );

        $crate::wire::pairing!(
            limen_core::$core => $crate::v1::$wire,
            |value| $crate::v1::$wire { $($field: $crate::wire::Wire::into_wire(value.$field),)* },
            |sent, mut value| {
                let $crate::v1::$wire { $($field,)* } = sent;
                $(value.$field = limen_core::reflect::Within::within(
                    $crate::wire::Wire::from_wire($field, value.$field),
                    stringify!($field),
                )?;)*
                Ok(value)
            }
        );
        $crate::wire::pairing!(
            limen_core::$core => Option<$crate::v1::$wire>,
            |value| Some($crate::wire::Wire::into_wire(value)),
            |sent, default| match sent {
                Some(sent) => $crate::wire::Wire::from_wire(sent, default),
                None => Ok(default),
            }
        );
        $crate::wire::pairing!(
            Vec<limen_core::$core> => Vec<$crate::v1::$wire>,
            |rows| rows.into_iter().map($crate::wire::Wire::into_wire).collect(),
            |sent, _| $crate::wire::rows(sent)
        );
    )*};
}

pub fn rows<W, T: Wire<W> + Default>(sent: Vec<W>) -> Result<Vec<T>> {
    let mut rows = Vec::with_capacity(sent.len());
    for (row, message) in sent.into_iter().enumerate() {
        rows.push(limen_core::reflect::Within::within_row(
            T::from_wire(message, T::default()),
            "",
            row,
        )?);
    }
    Ok(rows)
}

pub(crate) use {enums, messages};
