//! The functions that expressions call.

/// Takes as many arguments as it was looked up with, and may overwrite them.
pub type Function = fn(&mut [f64]) -> f64;

pub fn named(name: &str, arguments: usize) -> Option<Function> {
    Some(match (name, arguments) {
        ("abs", 1) => |x| x[0].abs(),
        ("sign", 1) => |x| f64::from(i8::from(x[0] > 0.0) - i8::from(x[0] < 0.0)),
        ("int", 1) => |x| x[0].trunc(),
        ("floor", 1) => |x| x[0].floor(),
        ("ceil", 1) => |x| x[0].ceil(),
        ("round", 1) => |x| x[0].round(),
        ("round", 2) => |x| (x[1] / x[0]).round() * x[0],
        ("min", _) => |x| x.iter().copied().fold(f64::NAN, f64::min),
        ("max", _) => |x| x.iter().copied().fold(f64::NAN, f64::max),
        ("sin", 1) => |x| x[0].sin(),
        ("cos", 1) => |x| x[0].cos(),
        ("tan", 1) => |x| x[0].tan(),
        ("asin", 1) => |x| x[0].asin(),
        ("acos", 1) => |x| x[0].acos(),
        ("atan", 1) => |x| x[0].atan(),
        ("sinh", 1) => |x| x[0].sinh(),
        ("cosh", 1) => |x| x[0].cosh(),
        ("tanh", 1) => |x| x[0].tanh(),
        ("asinh", 1) => |x| x[0].asinh(),
        ("acosh", 1) => |x| x[0].acosh(),
        ("atanh", 1) => |x| x[0].atanh(),
        ("log", 1) => |x| x[0].log10(),
        ("log", 2) => |x| x[1].log(x[0]),
        ("sqrt", 1) => |x| x[0].sqrt(),
        ("exp", 1) => |x| x[0].exp(),
        ("ln", 1) => |x| x[0].ln(),
        ("pow", 2) => |x| x[0].powf(x[1]),
        ("atan2", 2) => |x| x[0].atan2(x[1]),
        ("radians", 1) => |x| x[0].to_radians(),
        ("degrees", 1) => |x| x[0].to_degrees(),
        ("fract", 1) => |x| fract(x[0]),
        ("mod", 2) => |x| x[0].rem_euclid(x[1]),
        ("clamp", 3) => |x| x[0].max(x[1]).min(x[2]),
        ("if", 3) => |x| if x[0] != 0.0 { x[1] } else { x[2] },
        ("lerp" | "mix", 3) => |x| x[0] + (x[1] - x[0]) * x[2],
        ("smoothstep", 3) => |x| ease((x[2] - x[0]) / (x[1] - x[0])),
        ("ease", 1) => |x| ease(x[0]),
        ("easein", 1) => |x| unit(x[0]).powi(2),
        ("easeout", 1) => |x| 1.0 - (1.0 - unit(x[0])).powi(2),
        ("pingpong", 1) => |x| 1.0 - (2.0 * fract(x[0]) - 1.0).abs(),
        ("random", _) => random,
        ("keys", 3..) if arguments % 2 == 1 => |x| keys(x[0], x[1..].as_chunks().0),
        _ => return None,
    })
}

fn fract(x: f64) -> f64 {
    x - x.floor()
}

fn unit(x: f64) -> f64 {
    x.clamp(0.0, 1.0)
}

fn ease(x: f64) -> f64 {
    unit(x).powi(2) * (3.0 - 2.0 * unit(x))
}

fn random(keys: &mut [f64]) -> f64 {
    // The same bytes for either zero, and on any machine.
    keys.iter_mut().for_each(|key| *key = f64::from_ne_bytes((*key + 0.0).to_le_bytes()));
    (twox_hash::XxHash3_128::oneshot(bytemuck::cast_slice(keys)) >> 75) as f64 / (1u64 << 53) as f64
}

fn keys(x: f64, keys: &[[f64; 2]]) -> f64 {
    let next = keys.iter().position(|key| key[0] > x).unwrap_or(keys.len());
    let ([start, from], [end, to]) = (keys[next.saturating_sub(1)], keys[next.min(keys.len() - 1)]);
    if end > start { from + (to - from) * (x - start) / (end - start) } else { from }
}
