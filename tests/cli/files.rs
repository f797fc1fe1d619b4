//! Files and folders as people save them.

use crate::user::{Folder, finish, quickstep};

#[test]
fn a_project_loads_in_the_byte_order_of_its_paths() {
    let folder = Folder::of("Main: [ForEach [Part ?x] [Write ?x]]\npredicate Part ?x.")
        .with("a/z.step", "Part third.")
        .with("a.step", "Part second.")
        .with("B C.STEP", "Part first.")
        .with("part.CSV", "Name\nfourth\n")
        .with(".hidden/x.step", "Part hidden.")
        .with("notes.txt", "[[[");
    assert_eq!(folder.run("run . main.step a.step").quiet(), "First second third fourth\n");
}

#[test]
fn folder_structure_sees_the_folders_beside_a_file() {
    let source = "folder_structure In ?parent ?child.\nMain: [ForEach [In ?_ ?child] [Write ?child]]";
    let folder = Folder::empty()
        .with("p/main.step", source)
        .with("p/a/b/x.txt", "")
        .with("p/c/weight.txt", "# often\n5\n");
    for path in ["p", "p/main.step", "./p/"] {
        assert_eq!(folder.run(&format!("run {path}")).quiet(), "C a b\n");
    }
}

#[test]
fn every_marked_encoding_reads_alike() {
    let forms = |text: &str| {
        let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let wide = |bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
        [text.into(), wide(u16::to_le_bytes), wide(u16::to_be_bytes), marked.into_bytes()]
    };
    let (step, csv, json) = ("Main:\n  café [Town ?t] ?t ^Guest\n[end]\n", "Name\nKöln\n", "\"Zoë\"\n");
    for ((step, csv), json) in forms(step).into_iter().zip(forms(csv)).zip(forms(json)) {
        let folder = Folder::empty().with("main.step", step).with("Town.csv", csv).with("guest.json", json);
        assert_eq!(folder.run("run . --data Guest=guest.json").quiet(), "Café Köln Zoë\n");
    }
}

#[test]
fn what_looks_alike_reads_alike() {
    let folder = Folder::of("Main: [Café zoë ?n] [Joined] [Double ?n]\n\u{feff}Joined: twice")
        .with("double.step", "Double ?n: [Write @(* 2 ?n)]")
        .with("cafe\u{301}.csv", "Name,Debt\nzoe\u{308},\u{2212}4\n");
    assert_eq!(folder.run("run .").quiet(), "Twice -8\n");
}

#[test]
fn a_folder_with_no_source_says_so() {
    let folder = Folder::empty().with("main.step.txt", "Main: hello");
    for command in ["run .", "check"] {
        folder.run(command).says(2, &["no `.step` or `.csv` file", "`.txt`"]);
    }
}

#[test]
fn other_encodings_are_refused_at_their_line() {
    Folder::empty().with("old.step", b"# old\nMain: caf\xe9").run("run .").says(2, &["old.step:2", "UTF-8"]);
    Folder::empty().with("wide.step", b"M\0a\0i\0n\0.\0").run("run .").says(2, &["wide.step:1", "UTF-16"]);
}

#[test]
fn bad_json_is_shown_at_its_place() {
    let folder = Folder::empty().with("x.json", "{\"é\": 1,\n  oops}").with("empty.json", "");
    folder.run("run --data X=x.json").says(2, &["x.json:2:3"]);
    folder.run("run --data X=empty.json").says(2, &["empty.json"]);
    folder.run("run x.json").says(2, &["--data Name=x.json"]);
}

#[test]
fn what_json_forbids_is_named() {
    let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
    let run = |json: &str| Folder::of("Main: read").with("x.json", json).run("run . --data X=x.json");
    assert_eq!(run(&nested(127)).quiet(), "Read\n");
    for (json, advice) in [
        (&*nested(128), "127 deep"),
        ("// note\n1", "comment"),
        ("{“a”: 1}", "straight double quotes"),
        ("[1,\u{a0}2]", "no-break space"),
        ("{}\n{}", "in an array"),
        ("[NaN]", "`null`"),
        ("[{\"a\": 1,\n\"a\": 2}]", "has `a` twice"),
    ] {
        run(json).says(2, &[advice]);
    }
}

#[test]
fn a_program_reads_no_file_that_it_was_not_given() {
    let folder = Folder::empty()
        .with("secret.json", "\"hidden\"")
        .with("secret.step", "[export] Secret: hidden")
        .with("p/shelf/other.step", "")
        .with("p/library.step", r"require \.\.\/\.\.\/secret.")
        .with("p/data.step", "# data: X=../secret.json\n# ask: [Write X]\n# prints: Hidden");
    let run = |line| finish(&mut quickstep(&folder.path("p"), line));
    run("run library.step --lib shelf").says(2, &["no library named `../../secret`"]);
    run("test data.step").says(2, &["outside the project", "--data X=../secret.json"]);
    assert_eq!(run("test data.step --data X=../secret.json").quiet(), "1 passed, 0 failed.\n");
}

#[test]
fn a_file_over_the_size_limit_is_refused() {
    let folder = Folder::empty();
    std::fs::File::create(folder.path("huge.step")).unwrap().set_len((256 << 20) + 1).unwrap();
    folder.run("run .").says(2, &["huge.step", "256 MiB"]);
}

#[cfg(unix)]
#[test]
fn links_are_followed_unless_they_loop_or_lead_nowhere() {
    let linked = |name: &str, target: &str| {
        let folder = Folder::empty().with("p/main.step", "Main: hi").with("shelf/x.step", "[main] Other: ho");
        std::os::unix::fs::symlink(target, folder.path(name)).unwrap();
        folder
    };
    assert_eq!(linked("p/more", "../shelf").run("run p -q Other").quiet(), "Ho\n");
    assert_eq!(linked("p/.#main.step", "nowhere").run("run p").quiet(), "Hi\n");
    linked("p/again", ".").run("run p").says(2, &["p/again", "loops"]);
    linked("p/self.step", "self.step").run("run p").says(2, &["p/self.step"]);
    linked("p/gone.step", "nowhere").run("run p").says(2, &["p/gone.step", "leads nowhere"]);
}

#[test]
fn an_empty_folder_that_hides_a_library_is_named() {
    let folder = Folder::of("require Npc.\nMain: [NPC {}]").with("shelf/npc/notes.txt", "");
    folder.run("run main.step --lib shelf").says(2, &["no `.step` or `.csv` file in `shelf/npc`"]);
}
