//! Numbers as text: how a float prints, and the patterns of `Format`.

use std::fmt::Write;

/// The most that a pattern may ask for, as a width or a number of digits.
const MAX_WIDTH: usize = 10_000;

/// Below this, whole floats have at most 15 digits.
const FIFTEEN_DIGITS: f64 = 1e15;

/// Writes at most 15 significant digits, so that `0.1 + 0.2` prints as `0.3`.
pub fn write_float(out: &mut String, x: f64) {
    if x.is_nan() {
        out.push_str("NaN");
    } else if x.is_infinite() {
        out.push_str(if x < 0.0 { "-Infinity" } else { "Infinity" });
    } else if x.abs() < FIFTEEN_DIGITS && x as i64 as f64 == x {
        out.push_str(itoa::Buffer::new().format(x as i64));
    } else if let millionths = (x.abs() * 1e6 + 0.5) as u64
        && (1e-4..1e9).contains(&x.abs())
        && millionths as f64 / 1e6 == x.abs()
    {
        // With at most six decimals there is nothing to round. The added 1 keeps their leading zeros.
        out.push_str(if x < 0.0 { "-" } else { "" });
        out.push_str(itoa::Buffer::new().format(millionths / 1_000_000));
        out.push('.');
        out.push_str(
            itoa::Buffer::new().format(1_000_000 + millionths % 1_000_000)[1..].trim_end_matches('0'),
        );
    } else {
        let scientific = format!("{x:.14e}");
        let rounded: f64 = scientific.parse().unwrap_or(x);
        match scientific.split_once('e') {
            Some((digits, exponent)) if !(1e-4..=FIFTEEN_DIGITS).contains(&rounded.abs()) => {
                _ = write!(out, "{}e{exponent}", digits.trim_end_matches('0').trim_end_matches('.'));
            }
            _ => _ = write!(out, "{rounded}"),
        }
    }
}

/// A value for a pattern to show. Whatever is not a number is given in its printed form.
#[derive(Clone, Debug, PartialEq)]
pub enum FormatArg {
    Int(i64),
    Float(f64),
    Word(String),
}

/// Fills each `{index,width:style}` in `pattern`. An error is a message for the author.
pub fn format(pattern: &str, args: &[FormatArg]) -> Result<String, String> {
    let mut out = String::new();
    let mut rest = pattern;
    while let Some(brace) = rest.find(['{', '}']) {
        out.push_str(&rest[..brace]);
        rest = &rest[brace..];
        if rest.starts_with("{{") || rest.starts_with("}}") {
            out.push_str(&rest[..1]);
            rest = &rest[2..];
        } else if rest.starts_with('}') {
            return Err("the pattern has a `}` with no `{` before it; to print one, write `}}`".into());
        } else {
            let (slot, after) = (rest[1..].split_once('}'))
                .ok_or("the pattern has a `{` that is never closed; to print one, write `{{`")?;
            fill(&mut out, slot, args).map_err(|problem| format!("`{{{slot}}}` in the pattern {problem}"))?;
            rest = after;
        }
    }
    out.push_str(rest);
    Ok(out)
}

fn fill(out: &mut String, slot: &str, args: &[FormatArg]) -> Result<(), String> {
    let (place, style) = slot.split_once(':').unwrap_or((slot, ""));
    let (index, width) = place.split_once(',').unwrap_or((place, "0"));
    let index: usize =
        index.trim().parse().map_err(|_| "must begin with a position in the list, as in `{0}`")?;
    let arg = args.get(index).ok_or_else(|| match args.len() {
        0 => "has nothing to show, because the list is empty".into(),
        length => {
            format!("is past the end of the list: positions count from 0, so the last is {}", length - 1)
        }
    })?;
    let text = match NumberStyle::parse(style)? {
        Some(style) => style.show(arg)?,
        None => plain(arg),
    };
    _ = match width.trim().strip_prefix('-') {
        Some(width) => write!(out, "{text:<0$}", size(width)?),
        None => write!(out, "{text:>0$}", size(width.trim())?),
    };
    Ok(())
}

fn size(digits: &str) -> Result<usize, String> {
    (digits.parse().ok().filter(|&size| size <= MAX_WIDTH))
        .ok_or_else(|| format!("needs a whole number up to {MAX_WIDTH} where it has `{digits}`"))
}

fn plain(arg: &FormatArg) -> String {
    match arg {
        FormatArg::Int(n) => n.to_string(),
        FormatArg::Word(word) => word.clone(),
        FormatArg::Float(x) => {
            let mut text = String::new();
            write_float(&mut text, *x);
            text
        }
    }
}

#[derive(Default)]
struct NumberStyle {
    /// The fewest digits before the point.
    digits: usize,
    decimals: usize,
    commas: bool,
    integers_only: bool,
}

impl NumberStyle {
    fn parse(style: &str) -> Result<Option<NumberStyle>, String> {
        let mut chars = style.chars();
        let (letter, count) = (chars.next(), chars.as_str());
        let (whole, fraction) = style.split_once('.').unwrap_or((style, ""));
        let base = NumberStyle::default();
        Ok(Some(match letter {
            None => return Ok(None),
            Some('F' | 'f') => NumberStyle { decimals: size(count)?, ..base },
            Some('N' | 'n') => NumberStyle { decimals: size(count)?, commas: true, ..base },
            Some('D' | 'd') => NumberStyle { digits: size(count)?, integers_only: true, ..base },
            Some('0')
                if style.len() <= MAX_WIDTH && whole.chars().chain(fraction.chars()).all(|c| c == '0') =>
            {
                NumberStyle { digits: whole.len(), decimals: fraction.len(), ..base }
            }
            _ => return Err("has an unknown style; the styles are like `F2`, `N0`, `D3` and `0.00`".into()),
        }))
    }

    fn show(&self, arg: &FormatArg) -> Result<String, String> {
        let (negative, magnitude) = match *arg {
            FormatArg::Int(n) => (n < 0, format!("{}.{}", n.unsigned_abs(), "0".repeat(self.decimals))),
            FormatArg::Float(_) if self.integers_only => {
                return Err(format!("needs an integer, but was given the float {}; use `F0`", plain(arg)));
            }
            FormatArg::Float(x) if x.is_finite() => (x < 0.0, rounded(x.abs(), self.decimals)),
            _ => return Ok(plain(arg)),
        };
        let (whole, fraction) = magnitude.split_once('.').unwrap_or((&magnitude, ""));
        let is_zero = magnitude.chars().all(|c| matches!(c, '0' | '.'));
        let mut text = String::from(if negative && !is_zero { "-" } else { "" });
        let whole = format!("{whole:0>0$}", self.digits);
        for (i, digit) in whole.chars().enumerate() {
            if self.commas && i > 0 && (whole.len() - i) % 3 == 0 {
                text.push(',');
            }
            text.push(digit);
        }
        if !fraction.is_empty() {
            text.push('.');
            text.push_str(fraction);
        }
        Ok(text)
    }
}

/// Rounds halves up, as people do with prices. Rust would round them to even.
fn rounded(magnitude: f64, decimals: usize) -> String {
    let in_range = magnitude * libm::exp10(decimals as f64) < FIFTEEN_DIGITS;
    let is_half = libm::ldexp(magnitude, decimals as i32).fract() == 0.5;
    format!("{:.decimals$}", if in_range && is_half { magnitude.next_up() } else { magnitude })
}

#[cfg(test)]
mod tests {
    use super::FormatArg::{Float, Int, Word};
    use super::*;

    #[test]
    fn floats_have_fifteen_digits() {
        for (x, expected) in [
            (2.0, "2"),
            (-0.0, "0"),
            (-0.25, "-0.25"),
            (0.1 + 0.2, "0.3"),
            (2.0 / 3.0, "0.666666666666667"),
            (0.0001, "0.0001"),
            (-30.0405, "-30.0405"),
            (999_999_999.999_999, "999999999.999999"),
            (0.00001, "1e-5"),
            (999_999_999_999_999.0, "999999999999999"),
            (1e15, "1000000000000000"),
            (1.5e20, "1.5e20"),
            (f64::MAX, "1.79769313486232e308"),
            (f64::NEG_INFINITY, "-Infinity"),
            (f64::NAN, "NaN"),
        ] {
            assert_eq!(plain(&Float(x)), expected);
        }
    }

    #[test]
    fn patterns_are_filled() {
        let args = [Int(-1234567), Float(2.5), Word("élf".into()), Int(7), Float(-0.001), Int(i64::MIN)];
        for (pattern, expected) in [
            ("{2} has {3}, {{not}} {1}", "élf has 7, {not} 2.5"),
            ("[{2,5}] [{2,-5}] [{0,2}]", "[  élf] [élf  ] [-1234567]"),
            ("{0:N0} {0:N2} {0:F1} {0:D9}", "-1,234,567 -1,234,567.00 -1234567.0 -001234567"),
            ("{1:F0} {1:F2} {1:0.000} {1:00.0} {3,5:D3}", "3 2.50 2.500 02.5   007"),
            ("{4:F2} {4:F3} {2:F2}", "0.00 -0.001 élf"),
            ("{5:N0}", "-9,223,372,036,854,775,808"),
        ] {
            assert_eq!(format(pattern, &args).as_deref(), Ok(expected));
        }
    }

    #[test]
    fn a_bad_pattern_is_explained() {
        for (pattern, expected) in [
            ("{1}", "the last is 0"),
            ("{name}", "must begin with a position"),
            ("{0", "never closed"),
            ("0}", "no `{` before it"),
            ("{0:X2}", "unknown style"),
            ("{0:é}", "unknown style"),
            ("{0:D2}", "needs an integer"),
            ("{0,99999999999}", "up to 10000"),
            ("{0:F70000}", "up to 10000"),
        ] {
            let message = format(pattern, &[Float(1.5)]).unwrap_err();
            assert!(message.contains(expected), "{pattern}: {message}");
        }
    }
}
