//! Every back end's operations, against scalar code and the standard library.

use super::*;
use fastrand::Rng;
use std::f64::consts::TAU;

const ROUNDS: usize = 2000;

macro_rules! on_every_back_end {
    ($(fn $name:ident<$simd:ident>($random:ident) $body:block)*) => {$(
        #[test]
        fn $name() {
            struct Trial;
            impl Kernel for Trial {
                type Output = ();
                fn run<$simd: Simd>(self) {
                    let $random = &mut Rng::with_seed(1);
                    vectorized!($simd, for _ in 0..ROUNDS $body);
                }
            }
            Backend::available().into_iter().for_each(|backend| backend.dispatch(Trial));
        }
    )*};
}

fn between<S: Simd>(random: &mut Rng, low: f32, high: f32) -> F32<S> {
    F32::from_fn(|_| low + (high - low) * random.f32())
}

/// `tolerance` is relative where the value is above 1.
#[track_caller]
fn assert_close<S: Simd>(found: F32<S>, tolerance: f64, expected: impl Fn(usize) -> f64) {
    for lane in 0..S::LANES {
        let (found, expected) = (f64::from(found[lane]), expected(lane));
        assert!((found - expected).abs() <= tolerance * expected.abs().max(1.0), "{found}, not {expected}");
    }
}

on_every_back_end! {
    fn logarithms_and_powers_match_the_standard_library<S>(random) {
        let (exponent, base) = (between::<S>(random, -60.0, 60.0), between::<S>(random, 0.5, 1.0));
        let value = exponent.exp2();
        assert_close(value / F32::from_fn(|lane| exponent[lane].exp2()), 4e-7, |_| 1.0);
        assert_close(value.log2(), 3e-7, |lane| f64::from(value[lane]).log2());
        let power = exponent.abs();
        assert_close(base.power(power), 1e-6, |lane| f64::from(base[lane]).powf(power[lane].into()));
        assert_eq!(F32::<S>::default().power(F32::default())[0], 1.0);
        assert_eq!((-base).power(power + 1.0)[0], 0.0);
    }

    fn angles_match_the_standard_library<S>(random) {
        let (turns, x) = (between::<S>(random, -3.0, 3.0), between::<S>(random, -3.0, 3.0));
        let (sine, cosine) = turns.sine_cosine();
        assert_close(sine, 5e-7, |lane| (f64::from(turns[lane]) * TAU).sin());
        assert_close(cosine, 5e-7, |lane| (f64::from(turns[lane]) * TAU).cos());
        assert_close(turns.turns_from(x), 1e-7, |lane| f64::from(turns[lane]).atan2(x[lane].into()) / TAU);
    }

    fn lanes_do_what_scalars_do<S>(random) {
        let (a, b) = (between::<S>(random, -9.0, 9.0), between::<S>(random, -9.0, 9.0));
        let (order, bits) = (U32::<S>::from_fn(|_| random.u32(..64)), random.u16(..=S::ALL_LANES));
        let (mask, less) = (Mask::<S>::from_bits(bits), a.less(b));
        assert_eq!((mask.bits(), (!mask).bits(), mask.count()), (bits, bits ^ S::ALL_LANES, bits.count_ones() as usize));
        assert_eq!([mask & less, mask | less, mask ^ less].map(Mask::bits), [bits & less.bits(), bits | less.bits(), bits ^ less.bits()]);
        for lane in 0..S::LANES {
            let (x, y, is_on) = (a[lane], b[lane], bits >> lane & 1 == 1);
            assert_eq!(less.bits() >> lane & 1 == 1, x < y);
            assert_eq!([a.min(b)[lane], a.max(b)[lane], a.floor()[lane], (a / b)[lane]], [x.min(y), x.max(y), x.floor(), x / y]);
            assert_eq!([mask.select(a, b)[lane], a.only(mask)[lane]], if is_on { [x, x] } else { [y, 0.0] });
            assert_eq!(a.or_nan(mask).min(b)[lane], if is_on { x.min(y) } else { y });
            assert_eq!(a.times_sign(b)[lane], x * y.signum());
            assert_eq!(a.to_integer()[lane], x as i32 as u32);
            assert_eq!(a.permute(order)[lane], a[order[lane] as usize % S::LANES]);
            assert_eq!(((order * 0x9e37_79b9) >> 3)[lane], order[lane].wrapping_mul(0x9e37_79b9) >> 3);
        }
        assert_eq!(a.smallest(), a.lanes().iter().copied().fold(f32::INFINITY, f32::min));
        let packed = a.permute(U32::packing(bits));
        assert!(set_bits(bits).enumerate().all(|(place, lane)| packed[place] == a[lane]));
    }

    fn a_gather_gives_each_lane_its_record<S>(random) {
        let table: Vec<f32> = (0..1100).map(|index| index as f32).collect();
        let most = random.u32(1..90);
        let indices = U32::<S>::from_fn(|_| random.u32(..most));
        let rows = Columns::new(&table, most as usize, 11).gather::<S, 2>(&table, indices, 11);
        for (word, row) in rows.as_flattened()[..11].iter().enumerate() {
            assert_close(*row, 0.0, |lane| f64::from(indices[lane] * 11) + word as f64);
        }
    }
}
