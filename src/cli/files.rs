//! Reading one file: the only place where bytes become text.

use std::fs::File;
use std::io::{self, Read};
use std::path::{MAIN_SEPARATOR, Path};

use quickstep::{Diagnostic, Error, Place, Source, Value};

use super::refusal;

const MAX_MEBIBYTES: u64 = 256;

/// A path as messages show it and as the library expects it.
pub fn name_of(path: &Path) -> String {
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

/// The error for a file that could not be read, written or created.
pub fn cannot(verb: &str, path: &Path, error: io::Error) -> Error {
    let cause = match error.kind() {
        io::ErrorKind::NotFound if path.is_symlink() => "it is a link that leads nowhere".into(),
        io::ErrorKind::NotFound => "there is no such file or folder".into(),
        _ => error.to_string(),
    };
    refusal(Diagnostic::error(format!("cannot {verb} `{}`: {cause}", name_of(path))))
}

/// Reads UTF-8, or UTF-16 with a byte order mark.
pub fn read_text(path: &Path) -> Result<String, Error> {
    let bytes = read_bytes(path).map_err(|error| cannot("read", path, error))?;
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    let (fault, cause) = match (text.find('\0'), malformed) {
        (Some(zero), _) => {
            (zero, "holds a zero byte: it may be a spreadsheet, or UTF-16 with no byte order mark")
        }
        (None, true) => (
            text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0),
            "holds a character in another encoding, such as Windows-1252",
        ),
        (None, false) => return Ok(text.into_owned()),
    };
    let line = text[..fault].matches('\n').count() + 1;
    let message = format!("{}:{line}: this file is not UTF-8 text", name_of(path));
    let help = "save it again with the encoding UTF-8 (in a spreadsheet, as “CSV UTF-8”)";
    Err(refusal(Diagnostic::error(message).note(format!("line {line} {cause}")).help(help)))
}

fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    let limit = MAX_MEBIBYTES << 20;
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    let mut bytes = Vec::new();
    // A pipe has no size, so the limit must hold while reading too.
    if size <= limit {
        bytes.reserve(size as usize);
        if file.take(limit + 1).read_to_end(&mut bytes)? as u64 <= limit {
            return Ok(bytes);
        }
    }
    Err(io::Error::other(format!("it is larger than the limit of {MAX_MEBIBYTES} MiB for one file")))
}

pub fn read_source(path: &Path) -> Result<Source, Error> {
    Ok(Source::new(&name_of(path), read_text(path)?))
}

pub fn read_json(path: &Path) -> Result<Value, Error> {
    let source = read_source(path)?;
    serde_json::from_str(&source.text).map_err(|error| {
        let lines_before = source.text.split_inclusive('\n').take(error.line().saturating_sub(1));
        let offset = lines_before.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
        let start = source.text.floor_char_boundary(offset);
        let place = Place { source: source.clone(), range: start..source.text.ceil_char_boundary(start + 1) };
        let cause = error.to_string();
        let cause = cause.split(" at line ").next().unwrap_or_default();
        let error = Diagnostic::error(format!("`{}` cannot be read as JSON", source.name)).at(place, cause);
        refusal(json_advice(cause, &source.text[start..]).into_iter().fold(error, Diagnostic::help))
    })
}

/// `rest` is the text from the fault on.
fn json_advice(cause: &str, rest: &str) -> Option<&'static str> {
    Some(match (cause, rest.chars().next()?) {
        ("recursion limit exceeded", _) => "arrays and objects can nest at most 127 deep",
        (_, '/' | '#') => "remove the comment, as JSON has none",
        (_, '“' | '”' | '‘' | '\'') => "put names and strings in straight double quotes, `\"`",
        (_, '\u{a0}') => "this is a no-break space; type an ordinary one",
        ("trailing characters", '{' | '[') => "a file holds one value; put several in an array",
        _ if rest.starts_with("NaN") || rest.starts_with("Infinity") => {
            "JSON has no such number; write `null`"
        }
        _ => return None,
    })
}
