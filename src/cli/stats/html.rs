//! The report as one web page, with no scripts and nothing to fetch.

use html_escape::encode_text as escape;

use super::sections::Section;
use crate::cli::chart::{Bar, full_scale};
use crate::cli::console::safe;
use crate::cli::format::percent;

pub fn page(query: &str, sections: &[Section]) -> String {
    let (query, style) = (text(query), include_str!("page.css"));
    let sections: String = sections.iter().map(section).collect();
    format!(
        r#"<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Statistics of {query}</title>
<style>
{style}</style>
</head>
<body>
<h1>Statistics of <code>{query}</code></h1>
{sections}</body>
</html>
"#
    )
}

fn section(Section { title, summary, bars, items }: &Section) -> String {
    let scale = 100.0 / full_scale(bars);
    let bar = |Bar { label, share, .. }: &Bar| {
        let (label, length, share) = (text(label), share * scale, percent(*share));
        let bar = format!(r#"<td class="bar"><div style="width:{length:.1}%"></div></td>"#);
        format!("<tr><td class=\"share\">{share}</td>{bar}<td class=\"label\">{label}</td></tr>\n")
    };
    let item = |(name, detail): &(String, String)| {
        format!("<dt><code>{}</code></dt><dd>{}</dd>\n", text(name), text(detail))
    };
    let chart = enclosed("table", bars.iter().map(bar).collect());
    let list = enclosed("dl", items.iter().map(item).collect());
    enclosed("section", format!("<h2>{}</h2>\n<p>{}</p>\n{chart}{list}", text(title), text(summary)))
}

fn enclosed(tag: &str, inside: String) -> String {
    if inside.is_empty() { inside } else { format!("<{tag}>\n{inside}</{tag}>\n") }
}

fn text(raw: &str) -> String {
    escape(&safe(raw)).into()
}
