//! The names and functions that expressions use.

use super::arithmetic;
use super::script::Timing;
use std::collections::HashMap;
use std::f64::consts::{E, PI, TAU};

const BUILT_IN: [&str; 6] = ["t", "frame", "seconds", "pi", "tau", "e"];

pub struct Variables<'a> {
    /// These come from outside the scene, and win.
    fixed: &'a [(String, f64)],
    /// The names of those that nothing has read yet.
    unused: &'a mut Vec<String>,
    values: HashMap<String, f64>,
    frame: f64,
    timing: Timing,
    pub has_read_time: bool,
}

impl<'a> Variables<'a> {
    pub fn new(fixed: &'a [(String, f64)], unused: &'a mut Vec<String>, frame: f64, timing: Timing) -> Self {
        Self { fixed, unused, values: HashMap::new(), frame, timing, has_read_time: false }
    }

    pub fn is_name(word: &str) -> bool {
        word.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
            && word.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
    }

    pub fn check_name(name: &str) -> Result<(), String> {
        if BUILT_IN.contains(&name) || name.parse::<f64>().is_ok() {
            return Err(format!("`{name}` is built in; choose another name"));
        }
        let problem = || "a name is a letter, then letters, digits and underscores".to_owned();
        Self::is_name(name).then_some(()).ok_or_else(problem)
    }

    /// Sets a name or, with `None`, forgets it. Returns what it was.
    pub fn set(&mut self, name: &str, value: Option<f64>) -> Option<f64> {
        match value {
            Some(value) => self.values.insert(name.into(), value),
            None => self.values.remove(name),
        }
    }

    pub fn evaluate(&mut self, text: &str) -> Result<f64, String> {
        let Self { fixed, unused, values, frame, timing, has_read_time } = self;
        let mut look_up = |name: &str, arguments: &[f64]| {
            if !arguments.is_empty() {
                return call(name, arguments);
            }
            *has_read_time |= BUILT_IN[..3].contains(&name);
            unused.retain(|unused| unused != name);
            let built_in = [*frame / f64::from(timing.frames), *frame, *frame / timing.rate, PI, TAU, E];
            let given = fixed.iter().rfind(|definition| definition.0 == name).map(|definition| definition.1);
            let built_in = BUILT_IN.iter().position(|&known| known == name).map(|index| built_in[index]);
            built_in.or(given).or_else(|| values.get(name).copied())
        };
        arithmetic::evaluate(text, &mut look_up)
    }
}

fn call(name: &str, arguments: &[f64]) -> Option<f64> {
    let unit = |value: f64| value.clamp(0.0, 1.0);
    let ease = |value: f64| unit(value).powi(2) * (3.0 - 2.0 * unit(value));
    Some(match (name, arguments) {
        ("abs", &[x]) => x.abs(),
        ("sign", &[x]) => f64::from(i8::from(x > 0.0) - i8::from(x < 0.0)),
        ("int", &[x]) => x.trunc(),
        ("floor", &[x]) => x.floor(),
        ("ceil", &[x]) => x.ceil(),
        ("round", &[x]) => x.round(),
        ("round", &[step, x]) => (x / step).round() * step,
        ("min", all) => all.iter().copied().reduce(f64::min)?,
        ("max", all) => all.iter().copied().reduce(f64::max)?,
        ("sin", &[x]) => x.sin(),
        ("cos", &[x]) => x.cos(),
        ("tan", &[x]) => x.tan(),
        ("asin", &[x]) => x.asin(),
        ("acos", &[x]) => x.acos(),
        ("atan", &[x]) => x.atan(),
        ("sinh", &[x]) => x.sinh(),
        ("cosh", &[x]) => x.cosh(),
        ("tanh", &[x]) => x.tanh(),
        ("asinh", &[x]) => x.asinh(),
        ("acosh", &[x]) => x.acosh(),
        ("atanh", &[x]) => x.atanh(),
        ("log", &[x]) => x.log10(),
        ("log", &[base, x]) => x.log(base),
        ("sqrt", &[x]) => x.sqrt(),
        ("exp", &[x]) => x.exp(),
        ("ln", &[x]) => x.ln(),
        ("pow", &[x, y]) => x.powf(y),
        ("atan2", &[y, x]) => y.atan2(x),
        ("radians", &[x]) => x.to_radians(),
        ("degrees", &[x]) => x.to_degrees(),
        ("fract", &[x]) => x - x.floor(),
        ("mod", &[x, y]) => x.rem_euclid(y),
        ("clamp", &[x, low, high]) => x.max(low).min(high),
        ("if", &[condition, yes, no]) => [no, yes][usize::from(condition != 0.0)],
        ("lerp" | "mix", &[from, to, share]) => from + (to - from) * share,
        ("smoothstep", &[from, to, x]) => ease((x - from) / (to - from)),
        ("ease", &[x]) => ease(x),
        ("easein", &[x]) => unit(x).powi(2),
        ("easeout", &[x]) => 1.0 - (1.0 - unit(x)).powi(2),
        ("pingpong", &[x]) => 1.0 - (2.0 * (x - x.floor()) - 1.0).abs(),
        ("random", keys) => {
            let bytes: Vec<u8> = keys.iter().flat_map(|key| (key + 0.0).to_le_bytes()).collect();
            (twox_hash::XxHash3_128::oneshot(&bytes) >> 75) as f64 / (1u64 << 53) as f64
        }
        ("keys", [x, keys @ ..]) if keys.len() % 2 == 0 => {
            let keys = keys.as_chunks::<2>().0;
            let next = keys.iter().position(|key| key[0] > *x).unwrap_or(keys.len());
            let ([start, from], [end, to]) =
                (*keys.get(next.saturating_sub(1))?, keys[next.min(keys.len() - 1)]);
            if end > start { from + (to - from) * (x - start) / (end - start) } else { from }
        }
        _ => return None,
    })
}
