//! A diagnostic as a report for a terminal.
//!
//! The report is drawn from an excerpt of each file, not the file itself. An excerpt has just the lines
//! that are pointed at, cut to a readable length, with nothing in them that a terminal would obey.

use std::ops::Range;

use codespan_reporting::diagnostic::{self as report, Label, LabelStyle};
use codespan_reporting::files::{self, Files, SimpleFile};
use codespan_reporting::term::{self, Styles, StylesWriter, termcolor};

use super::{Diagnostic, Severity, Source};

/// A line of more bytes than this keeps only those near its labels.
const LONGEST_LINE: usize = 200;
const CONTEXT: usize = 40;

impl Diagnostic {
    /// The report with its source lines, with or without terminal colours.
    pub fn render(&self, colour: bool) -> String {
        let mut sources: Vec<&Source> = Vec::new();
        for (place, _) in &self.labels {
            if !sources.contains(&&place.source) {
                sources.push(&place.source);
            }
        }
        let ranges_in = |source: &Source| {
            let places = self.labels.iter().map(|(place, _)| place).filter(|place| place.source == *source);
            places.map(|place| first_line_of(source, &place.range)).collect::<Vec<_>>()
        };
        let excerpts =
            Excerpts(sources.iter().map(|source| Excerpt::new(source, &ranges_in(source))).collect());

        let labels = self.labels.iter().enumerate().map(|(index, (place, remark))| {
            let file = sources.iter().position(|&source| *source == place.source).unwrap_or(0);
            let (excerpt, range) = (&excerpts.0[file], first_line_of(&place.source, &place.range));
            let style = if index == 0 { LabelStyle::Primary } else { LabelStyle::Secondary };
            Label::new(style, file, excerpt.offset(range.start)..excerpt.offset(range.end))
                .with_message(harmless(remark))
        });
        let severity = match self.severity {
            Severity::Error => report::Severity::Error,
            Severity::Warning => report::Severity::Warning,
        };
        let report = report::Diagnostic::new(severity)
            .with_message(harmless(&self.message))
            .with_labels_iter(labels)
            .with_notes_iter(self.notes.iter().map(|note| harmless(note)));

        let mut buffer = if colour { termcolor::Buffer::ansi() } else { termcolor::Buffer::no_color() };
        let styles = Styles::default();
        let mut writer = StylesWriter::new(&mut buffer, &styles);
        match term::emit_to_write_style(&mut writer, &term::Config::default(), &excerpts, &report) {
            Ok(()) => String::from_utf8_lossy(buffer.as_slice()).into_owned(),
            Err(_) => report.message,
        }
    }
}

/// A label underlines no more than one line.
fn first_line_of(source: &Source, range: &Range<usize>) -> Range<usize> {
    let start = source.text.floor_char_boundary(range.start);
    let end = source.text.floor_char_boundary(range.end).max(start);
    start..source.text[start..end].find('\n').map_or(end, |length| start + length)
}

fn harmless(text: &str) -> String {
    text.chars().map(harmless_char).collect()
}

/// A visible stand-in for a character that has no width, or that would move the cursor, change colours or reorder the line.
fn harmless_char(c: char) -> char {
    const CONTROL_PICTURES: u32 = 0x2400;
    match c {
        '\n' | '\t' => c,
        '\0'..' ' => char::from_u32(CONTROL_PICTURES + c as u32).unwrap_or(char::REPLACEMENT_CHARACTER),
        '\u{ad}' | '\u{200b}' | '\u{2060}' => '␣',
        '\u{7f}'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
            char::REPLACEMENT_CHARACTER
        }
        _ => c,
    }
}

struct Excerpt {
    file: SimpleFile<String, String>,
    /// The number that each line has in the source.
    line_numbers: Vec<usize>,
    anchors: Vec<Anchor>,
}

/// One end of a label.
struct Anchor {
    in_source: usize,
    in_excerpt: usize,
    column: usize,
}

impl Excerpt {
    fn new(source: &Source, labelled: &[Range<usize>]) -> Excerpt {
        let ends: Vec<usize> = labelled.iter().flat_map(|range| [range.start, range.end]).collect();
        let line_start = |at: usize| source.text[..at].rfind('\n').map_or(0, |end| end + 1);
        let mut lines: Vec<_> =
            labelled.iter().map(|at| (source.position(at.start).0, line_start(at.start))).collect();
        lines.sort_unstable();
        lines.dedup();

        let (mut text, mut line_numbers, mut anchors) = (String::new(), Vec::new(), Vec::new());
        for (number, start) in lines {
            // A gap of one line is shown, and a longer one is marked. Two empty lines stand for the latter.
            match line_numbers.last().map_or(0, |last| number - last - 1) {
                0 => {}
                1 => {
                    copy_line(source, line_start(start - 1), &[], &mut text, &mut anchors);
                    line_numbers.push(number - 1);
                }
                _ => {
                    text.push_str("\n\n");
                    line_numbers.extend([number - 2, number - 1]);
                }
            }
            copy_line(source, start, &ends, &mut text, &mut anchors);
            line_numbers.push(number);
        }
        Excerpt { file: SimpleFile::new(harmless(&source.name), text), line_numbers, anchors }
    }

    fn offset(&self, in_source: usize) -> usize {
        self.anchors.iter().find(|anchor| anchor.in_source == in_source).map_or(0, |anchor| anchor.in_excerpt)
    }
}

fn copy_line(source: &Source, start: usize, ends: &[usize], text: &mut String, anchors: &mut Vec<Anchor>) {
    let line = source.text[start..].split('\n').next().unwrap_or_default();
    let ends: Vec<usize> =
        ends.iter().copied().filter(|end| (start..=start + line.len()).contains(end)).collect();
    let is_kept = |at: usize| {
        line.len() <= LONGEST_LINE
            || ends.iter().any(|end| end.abs_diff(at) <= CONTEXT)
            || ends.is_empty() && at - start <= 2 * CONTEXT
    };
    let mut was_kept = true;
    for (index, (at, c)) in line.char_indices().chain([(line.len(), '\n')]).enumerate() {
        let at = start + at;
        if ends.contains(&at) {
            anchors.push(Anchor { in_source: at, in_excerpt: text.len(), column: index + 1 });
        }
        let keeps = c == '\n' || is_kept(at);
        if keeps || was_kept {
            text.push(if keeps { harmless_char(c) } else { '…' });
        }
        was_kept = keeps;
    }
}

struct Excerpts(Vec<Excerpt>);

impl<'a> Files<'a> for Excerpts {
    type FileId = usize;
    type Name = &'a str;
    type Source = &'a str;

    fn name(&'a self, id: usize) -> Result<&'a str, files::Error> {
        Ok(self.0[id].file.name())
    }

    fn source(&'a self, id: usize) -> Result<&'a str, files::Error> {
        Ok(self.0[id].file.source())
    }

    fn line_index(&'a self, id: usize, offset: usize) -> Result<usize, files::Error> {
        self.0[id].file.line_index((), offset)
    }

    fn line_range(&'a self, id: usize, line: usize) -> Result<Range<usize>, files::Error> {
        self.0[id].file.line_range((), line)
    }

    fn line_number(&'a self, id: usize, line: usize) -> Result<usize, files::Error> {
        Ok(self.0[id].line_numbers.get(line).copied().unwrap_or(0))
    }

    fn column_number(&'a self, id: usize, _line: usize, offset: usize) -> Result<usize, files::Error> {
        Ok(self.0[id]
            .anchors
            .iter()
            .find(|anchor| anchor.in_excerpt == offset)
            .map_or(1, |anchor| anchor.column))
    }
}
