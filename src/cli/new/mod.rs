//! `quickstep new`: a small working project to start from.

use std::fs;
use std::path::PathBuf;

use quickstep::{Diagnostic, Error};

use super::files::{cannot, name_of};
use super::project::Project;
use super::{Status, console, refusal};

const FILES: [(&str, &str); 2] =
    [("main.step", include_str!("main.step")), ("Drink.csv", include_str!("Drink.csv"))];

#[derive(clap::Args)]
pub struct Args {
    /// The project's folder, which must not hold a program already
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub fn run(Args { folder }: Args) -> Result<Status, Error> {
    let name = name_of(&folder);
    fs::create_dir_all(&folder).map_err(|error| cannot("create", &folder, error))?;
    if let Some(source) = Project::read(std::slice::from_ref(&folder))?.sources.first() {
        let error = Diagnostic::error(format!("`{name}` already holds a program: `{}`", source.name));
        return Err(refusal(error.help("give the name of a new folder")));
    }
    for (file, text) in FILES {
        let path = folder.join(file);
        fs::write(&path, text).map_err(|error| cannot("write", &path, error))?;
    }
    let word = if name.contains(' ') { format!("\"{name}\"") } else { name.clone() };
    console::print(&format!(
        "Created a project in {name}. Begin by reading its main.step, and try:
  quickstep run {word} -n 5
  quickstep test {word}
  quickstep stats {word}
"
    ));
    Ok(Status::Ok)
}
