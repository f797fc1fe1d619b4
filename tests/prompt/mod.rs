//! Driving the binary through a pipe or a terminal, in a folder of its own.

#![allow(dead_code, reason = "each test program uses a part")]

use std::fs;
use std::io::{Seek, Write};
use std::process::Command;

use tempfile::TempDir;

pub struct Folder(pub TempDir);

#[derive(Debug)]
pub struct Run {
    pub out: String,
    pub err: String,
    pub status: i32,
}

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Folder {
        let folder = Folder(TempDir::new().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    pub fn write(&self, name: &str, text: &str) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.0).env("HOME", self.0.path()).env("TERM", "xterm");
        for name in ["XDG_STATE_HOME", "NO_COLOR", "CLICOLOR", "CLICOLOR_FORCE"] {
            command.env_remove(name);
        }
        command
    }

    pub fn pipe(&self, arguments: &[&str], input: impl AsRef<[u8]>) -> Run {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(input.as_ref()).unwrap();
        file.rewind().unwrap();
        let output =
            self.command(env!("CARGO_BIN_EXE_quickstep")).args(arguments).stdin(file).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run { out: text(output.stdout), err: text(output.stderr), status: output.status.code().unwrap() }
    }
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}

#[cfg(unix)]
pub mod terminal {
    use rexpect::session::{PtySession, spawn_command};

    /// The line editor sends these as it starts and stops reading, so no test has to sleep.
    const READING: &str = "\x1b[?2004h";
    const DONE_READING: &str = "\x1b[?2004l";
    const PATIENCE_MS: u64 = 120_000;

    pub struct Terminal {
        session: PtySession,
        /// What was printed before the first prompt.
        pub greeting: String,
    }

    impl Terminal {
        pub fn open(folder: &super::Folder, columns: u16, arguments: &[&str]) -> Terminal {
            let mut command = folder.command("sh");
            let script = format!("stty cols {columns} rows 50 && exec \"$0\" \"$@\"");
            command.args(["-c", &script, env!("CARGO_BIN_EXE_quickstep")]).args(arguments);
            let session = spawn_command(command, Some(PATIENCE_MS)).unwrap();
            let mut terminal = Terminal { session, greeting: String::new() };
            terminal.greeting = terminal.until_prompt();
            terminal
        }

        pub fn press(&mut self, keys: &str) {
            self.session.send(keys).unwrap();
            self.session.flush().unwrap();
        }

        /// Waits for some text, and returns what came before it.
        pub fn see(&mut self, text: &str) -> String {
            self.session.exp_string(text).unwrap().replace('\r', "").trim_matches('\n').into()
        }

        pub fn until_prompt(&mut self) -> String {
            self.see(READING)
        }

        /// Presses keys that end the line.
        pub fn submit(&mut self, keys: &str) {
            self.press(keys);
            self.see(DONE_READING);
        }

        /// Types a line, and returns the answer.
        pub fn enter(&mut self, line: &str) -> String {
            self.submit(&format!("{line}\r"));
            self.until_prompt()
        }

        /// Presses Ctrl-D, and checks that the program ends well.
        pub fn leave(mut self) {
            self.submit("\x04");
            self.session.exp_eof().unwrap();
            let status = self.session.process().wait().unwrap();
            assert!(matches!(status, rexpect::process::WaitStatus::Exited(_, 0)), "{status:?}");
        }
    }
}
