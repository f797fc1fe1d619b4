//! Well-formed programs, made from the fuzzer's bytes out of every form and built-in, run to an end.

#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::arbitrary::{Arbitrary, Result, Unstructured};

/// Each task's name and how many arguments it takes.
const TASKS: [(&str, usize); 5] = [("A", 0), ("B", 1), ("C", 2), ("D", 2), ("E", 3)];

static BUILTINS: LazyLock<Vec<(String, usize)>> = LazyLock::new(|| {
    let engine = quickstep_fuzz::load(&[]).expect("an empty program is sound");
    engine.tasks().into_iter().map(|task| (task.name, task.params.len())).collect()
});

const ANNOTATIONS: &str = "[randomly],[fallible],[retriable],[predicate],[fluent],[function] [fluent],[remembered],\
    [2],[0.5],[default],[meta Symmetric],[meta PartialOrder],[meta B],[suffix],[property a 1]";
const ATOMS: &str = "?x,?y,?z,?x,?y,?,a,b,0,1,2,-1,7,0.5,-2.5,576460752303423487,true,null,empty,[],||,|É é|,/,!,\
    \"a b\",G,L,Q,A,B,C,Write";
const TEXT: &str =
    "word,?x,?y/B,?z/C,^G,.,-,\",<b>,[a],[s],[titleCase],[restoreCase],[newline],[once],[cool 2]";
const INITIALLY: &str = "initially: [set G = 1] [set L = empty] [set Q = EmptyMinQueue]\n";

struct Writer<'b>(Unstructured<'b>);

impl Writer<'_> {
    fn one_of(&mut self, choices: &'static str) -> Result<String> {
        Ok(self.0.choose(&choices.split(',').collect::<Vec<_>>())?.to_string())
    }

    fn several(&mut self, count: usize, each: impl Fn(&mut Self) -> Result<String>) -> Result<String> {
        Ok((0..count).map(|_| each(self)).collect::<Result<Vec<_>>>()?.join(" "))
    }

    fn some(&mut self, each: impl Fn(&mut Self) -> Result<String>) -> Result<String> {
        let count = self.0.int_in_range(0..=3)?;
        self.several(count, each)
    }

    fn term(&mut self, depth: u8) -> Result<String> {
        let Some(depth) = depth.checked_sub(1) else { return self.one_of(ATOMS) };
        let term = |writer: &mut Self| writer.term(depth);
        Ok(match self.0.int_in_range(0..=11)? {
            1 => format!("[{}]", self.some(term)?),
            2 => format!("[{} | {}]", term(self)?, term(self)?),
            3 => format!("{{{}: {} c: {}}}", self.one_of("a,b")?, term(self)?, term(self)?),
            4 => format!("@({} 1 {})", self.one_of("+,-,*,/,min")?, self.some(|writer| writer.term(0))?),
            5 => format!("!(lambda {}: {})", self.some(term)?, self.some(|writer| writer.goal(depth))?),
            6..=8 => self.goal(depth)?,
            _ => self.one_of(ATOMS)?,
        })
    }

    fn goal(&mut self, depth: u8) -> Result<String> {
        let (name, arity) = match self.0.int_in_range(0..=4)? {
            0 | 1 => *self.0.choose(&TASKS)?,
            2 => (*self.0.choose(&["?x", "G", "L", "/", "="])?, self.0.int_in_range(0..=2)?),
            _ => self.0.choose(&BUILTINS).map(|(name, arity)| (name.as_str(), *arity))?,
        };
        Ok(format!("[{name} {}]", self.several(arity, |writer| writer.term(depth))?))
    }

    fn item(&mut self, depth: u8) -> Result<String> {
        Ok(match self.0.int_in_range(0..=11)? {
            0 => self.one_of(TEXT)?,
            1 => format!("[set {} = {}]", self.one_of("?x,?z,G,L,B")?, self.term(2)?),
            2 => {
                let (target, operator) = (self.one_of("?y,G")?, self.one_of("+,-,*,/,//,%,+ round")?);
                format!("[set {target} = {} {operator} {}]", self.term(0)?, self.term(0)?)
            }
            3 => format!("[{} {} {}]", self.one_of("add,removeNext")?, self.term(2)?, self.one_of("L,Q")?),
            4 => format!("[now {}]", self.goal(1)?),
            5 => format!("[now [Not {}]]", self.goal(1)?),
            6 if depth > 0 => {
                let (kind, branch) =
                    (self.one_of("randomly,firstOf,sequence")?, |w: &mut Self| w.item(depth - 1));
                format!("[{kind}] {} [or] {} [end]", self.some(branch)?, self.some(branch)?)
            }
            _ => self.goal(3)?,
        })
    }

    fn body(&mut self) -> Result<String> {
        Ok(self.some(|writer| writer.item(2))? + " " + &self.some(|writer| writer.item(2))?)
    }

    fn method(&mut self) -> Result<String> {
        let annotation = if self.0.ratio(1, 2)? { self.one_of(ANNOTATIONS)? } else { String::new() };
        let (name, arity) = *self.0.choose(&TASKS)?;
        Ok(format!(
            "{annotation} {name} {}: {} [end]\n",
            self.several(arity, |writer| writer.term(1))?,
            self.body()?
        ))
    }
}

struct Case {
    program: String,
    query: String,
}

impl<'b> Arbitrary<'b> for Case {
    fn arbitrary(bytes: &mut Unstructured<'b>) -> Result<Case> {
        let mut writer = Writer(Unstructured::new(bytes.bytes(bytes.len())?));
        let query = format!("[= 1 1] {}", writer.body()?);
        let mut program = INITIALLY.to_owned();
        while !writer.0.is_empty() {
            program += &writer.method()?;
        }
        Ok(Case { program, query })
    }
}

/// What `cargo fuzz` shows of a find.
impl std::fmt::Debug for Case {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}\n# ask: {}", self.program, self.query)
    }
}

libfuzzer_sys::fuzz_target!(|case: Case| {
    let Some(mut engine) = quickstep_fuzz::load(&[("main.step", &case.program)]) else { return };
    quickstep_fuzz::run(&mut engine, &case.query);
    engine.solutions(&case.query).take(5).for_each(drop);
    if let Ok(json) = engine.save() {
        engine.load_save(&json).expect("a state that was saved can be restored");
    }
    quickstep_fuzz::run(&mut engine, "[A]");
});
