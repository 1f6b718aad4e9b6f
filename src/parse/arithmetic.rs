//! Works out an expression, with the precedence of C and with `^` for powers.

/// Brackets, calls and signs nest no deeper than this.
const DEEPEST: usize = 64;
/// Signs bind more tightly than products and less than powers, so `-2^2` is -4.
const SIGN: u8 = 7;

type Operator = (&'static str, u8, fn(f64, f64) -> f64);

/// Spellings that begin with another come before it.
const OPERATORS: [Operator; 16] = [
    ("||", 1, either),
    ("or", 1, either),
    ("&&", 2, both),
    ("and", 2, both),
    ("==", 3, |left, right| (left == right).into()),
    ("!=", 3, |left, right| (left != right).into()),
    ("<=", 4, |left, right| (left <= right).into()),
    (">=", 4, |left, right| (left >= right).into()),
    ("<", 4, |left, right| (left < right).into()),
    (">", 4, |left, right| (left > right).into()),
    ("+", 5, |left, right| left + right),
    ("-", 5, |left, right| left - right),
    ("*", 6, |left, right| left * right),
    ("/", 6, |left, right| left / right),
    ("%", 6, |left, right| left % right),
    ("^", 8, f64::powf),
];

fn either(left: f64, right: f64) -> f64 {
    if left != 0.0 { left } else { right }
}

fn both(left: f64, right: f64) -> f64 {
    if left != 0.0 { right } else { left }
}

/// Gives a name's value or, with arguments, a function's.
pub type LookUp<'a> = dyn FnMut(&str, &[f64]) -> Option<f64> + 'a;

/// An error completes a sentence that begins with the expression.
pub fn evaluate(text: &str, look_up: &mut LookUp) -> Result<f64, String> {
    let mut reader = Reader { rest: text, look_up };
    let value = reader.expression(0, 0)?;
    if reader.rest.trim().is_empty() { Ok(value) } else { Err(malformed()) }
}

fn malformed() -> String {
    "is not a well-formed expression".into()
}

struct Reader<'a, 'names> {
    rest: &'a str,
    look_up: &'a mut LookUp<'names>,
}

impl Reader<'_, '_> {
    fn take(&mut self, symbol: &str) -> bool {
        self.rest.trim_start().strip_prefix(symbol).map(|rest| self.rest = rest).is_some()
    }

    fn close(&mut self) -> Result<(), String> {
        self.take(")").then_some(()).ok_or_else(malformed)
    }

    /// Reads on until an operator that binds less than `weakest`.
    fn expression(&mut self, weakest: u8, depth: usize) -> Result<f64, String> {
        if depth > DEEPEST {
            return Err(format!("is nested more than {DEEPEST} deep"));
        }
        let mut value = self.operand(depth + 1)?;
        while let Some(&(symbol, strength, apply)) =
            OPERATORS.iter().find(|operator| self.rest.trim_start().starts_with(operator.0))
            && strength >= weakest
        {
            self.take(symbol);
            // Only powers group from the right.
            value = apply(value, self.expression(strength + u8::from(symbol != "^"), depth + 1)?);
        }
        Ok(value)
    }

    fn operand(&mut self, depth: usize) -> Result<f64, String> {
        if self.take("(") {
            let value = self.expression(0, depth)?;
            return self.close().map(|()| value);
        } else if self.take("-") {
            return Ok(-self.expression(SIGN, depth)?);
        } else if self.take("+") {
            return self.expression(SIGN, depth);
        } else if self.take("!") {
            return Ok((self.expression(SIGN, depth)? == 0.0).into());
        }
        let text = self.rest.trim_start();
        if !text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_') {
            let (value, length) = fast_float2::parse_partial(text).map_err(|_| malformed())?;
            self.rest = &text[length..];
            return Ok(value);
        }
        let end = text.find(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
        let (name, rest) = text.split_at(end.unwrap_or(text.len()));
        self.rest = rest;
        if !self.take("(") {
            return (self.look_up)(name, &[])
                .ok_or_else(|| format!("uses `{name}`, which no `let` has named"));
        }
        let mut arguments = Vec::new();
        if !self.take(")") {
            while arguments.is_empty() || self.take(",") {
                arguments.push(self.expression(0, depth)?);
            }
            self.close()?;
        }
        (self.look_up)(name, &arguments)
            .ok_or_else(|| format!("calls `{name}`, which is unknown or takes other arguments"))
    }
}

#[cfg(test)]
mod tests {
    use super::evaluate;

    fn value(text: &str) -> Result<f64, String> {
        evaluate(text, &mut |name, arguments| (name == "sum").then(|| arguments.iter().sum()))
    }

    #[test]
    fn operators_bind_as_is_customary() {
        for (text, expected) in [
            ("2*3%4", 2.0),
            ("8/-2^2", -2.0),
            ("2^3^2", 512.0),
            ("2^-1*4", 2.0),
            ("8/4/2", 1.0),
            ("1-2-3", -4.0),
            ("12/2*3", 18.0),
            ("1+1 == 2 && !(3 < 2)", 1.0),
            ("sum(1, (2 + .5e1) * 2) - -1", 16.0),
        ] {
            assert_eq!(value(text), Ok(expected), "{text}");
        }
    }

    #[test]
    fn mistakes_are_refused() {
        for text in ["", "2m", "(1", "1)", "1 +", "sum(1,)", "other", "1 2", "é", &"(".repeat(100_000)] {
            assert!(value(text).is_err(), "{text}");
        }
    }
}
