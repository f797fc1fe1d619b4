//! `quickstep stats`: samples a generator, and reports on it as text, as JSON or as a web page.

mod html;
mod sections;

use std::path::PathBuf;

use anstyle::Style;
use quickstep::analysis::{MethodUse, Stats, Subject, Survey};
use quickstep::{Bindings, Error};
use serde::Serialize;

use super::console::{self, safe};
use super::files::{cannot, name_of};
use super::format::{ReportFormat, print_json};
use super::options::Options;
use super::sampler::{Sampler, Sampling};
use super::session::Session;
use super::{Status, chart};
use sections::Section;

#[derive(clap::Args)]
pub struct Args {
    /// The query; by default, the program's main task. Of several, all but the last set up the state
    #[arg(short, long = "query", value_name = "QUERY")]
    queries: Vec<String>,
    /// How many samples to take
    #[arg(short = 'n', long, value_name = "N", default_value_t = 10_000, value_parser = clap::value_parser!(u64).range(1..))]
    samples: u64,
    /// Charts a variable, or a feature of one such as `who.age`; may be given several times
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    of: Vec<String>,
    /// How many outputs, phrases, values and methods each list shows
    #[arg(long, value_name = "N", default_value_t = 10)]
    top: usize,
    /// JSON is one object
    #[arg(long, value_enum, default_value_t)]
    format: ReportFormat,
    /// Writes the report as one self-contained web page, to FILE or else to standard output
    #[arg(long, value_name = "FILE", conflicts_with = "format", value_parser = page_path)]
    html: Option<Option<PathBuf>>,
    #[command(flatten)]
    sampling: Sampling,
    #[command(flatten)]
    options: Options,
}

#[derive(Serialize)]
struct Report<'a> {
    query: &'a str,
    seed: u64,
    #[serde(flatten)]
    stats: &'a Stats,
}

pub fn run(args: Args) -> Result<Status, Error> {
    let session = Session { in_bulk: true, ..Session::new(args.options) };
    let (mut engine, query) = session.start_for_study(&args.queries)?;
    if args.of.is_empty() {
        engine.want_bindings(Bindings::IfSilent);
    }
    let mut sampler = Sampler::new(&session, &engine, &query, args.samples, args.sampling);
    let methods = MethodUse::watch(&mut sampler.engines);
    let mut survey = Survey::new(args.of.iter().map(|name| Subject::new(name)));
    sampler.for_each(|index, outcome| survey.add(index, &outcome))?;
    let stats = survey.finish(&methods, args.top)?;

    let sections = sections::of(&stats, &session, args.top);
    match (args.html, args.format) {
        (Some(Some(path)), _) => {
            std::fs::write(&path, html::page(&query, &sections))
                .map_err(|error| cannot("write", &path, error))?;
            console::remark(&format!("Wrote {}.", name_of(&path)));
        }
        (Some(None), _) => console::print(&html::page(&query, &sections)),
        (None, ReportFormat::Json) => {
            print_json(&Report { query: &query, seed: session.seed, stats: &stats })
        }
        (None, ReportFormat::Text) => {
            console::print_styled(&sections.iter().map(text).collect::<Vec<_>>().join("\n"))
        }
    }
    Ok(Status::Ok)
}

/// Refuses `--html story.step`, where the program was meant as a PATH and would be overwritten.
fn page_path(text: &str) -> Result<PathBuf, &'static str> {
    let path = PathBuf::from(text);
    let is_program = super::project::is_source(&path) || path.is_dir();
    if is_program { Err("name the page to write, such as `stats.html`") } else { Ok(path) }
}

fn text(Section { title, summary, bars, items }: &Section) -> String {
    let bold = Style::new().bold();
    let mut text = format!("{bold}{}{bold:#}\n", safe(title));
    if !summary.is_empty() {
        text += &format!("{}\n", safe(summary));
    }
    text += &chart::draw(bars);
    text.extend(items.iter().map(|(name, detail)| format!("  {}  {}\n", safe(name), safe(detail))));
    text
}
