//! The generator's dice and variables, and the terms that it writes.
//!
//! Terms are loosely typed, so that most goals make sense and most queries get somewhere.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

#[derive(Clone, Copy, PartialEq)]
pub enum Type {
    Number,
    Word,
    /// A proper list of numbers.
    List,
    Structure,
    Any,
}

#[derive(Clone, Copy)]
pub struct Parameter {
    pub kind: Type,
    pub is_result: bool,
}

#[derive(Clone)]
pub struct Task {
    pub name: String,
    pub parameters: Vec<Parameter>,
    pub is_fluent: bool,
}

pub struct Generator {
    dice: Xoshiro256PlusPlus,
    pub is_random: bool,
    /// The tasks written so far. Only these are called, so every program ends.
    pub tasks: Vec<Task>,
    /// The variables that have values at this point.
    pub bound: Vec<(String, Type)>,
    /// How many of those had values when the present statement was built, if this is a goal inside it.
    pub built_with: Option<usize>,
    /// How many variables this method has.
    pub variables: usize,
}

impl Generator {
    pub fn new(seed: u64, is_random: bool) -> Generator {
        let dice = Xoshiro256PlusPlus::seed_from_u64(seed);
        Generator { dice, is_random, tasks: Vec::new(), bound: Vec::new(), built_with: None, variables: 0 }
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.dice.random_range(0..count)
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())].clone()
    }

    /// From `least` to `most` things, with spaces between them.
    pub fn several(&mut self, least: usize, most: usize, mut one: impl FnMut(&mut Self) -> String) -> String {
        let count = least + self.below(most - least + 1);
        (0..count).map(|_| one(self)).collect::<Vec<_>>().join(" ")
    }

    pub fn kind(&mut self) -> Type {
        use Type::*;
        self.pick(&[Number, Number, Number, Word, Word, List, List, Structure, Any])
    }

    pub fn unbound(&mut self) -> String {
        self.variables += 1;
        format!("?v{}", self.variables)
    }

    /// Any variable of the method, whatever it may hold.
    pub fn stray(&mut self) -> String {
        format!("?v{}", self.variables - self.below(self.variables.min(5) + 1).min(self.variables))
    }

    pub fn fresh(&mut self, kind: Type) -> String {
        let name = self.unbound();
        self.bound.push((name.clone(), kind));
        name
    }

    fn known_among(&mut self, count: usize, kind: Type) -> Option<String> {
        let fits = |(_, other): &&(String, Type)| kind == Type::Any || *other == kind;
        let names: Vec<_> = self.bound[..count].iter().filter(fits).map(|(name, _)| name.clone()).collect();
        (!names.is_empty()).then(|| self.pick(&names))
    }

    /// Writes something whose bindings do not outlast it.
    pub fn aside(&mut self, write: impl FnOnce(&mut Self) -> String) -> String {
        let count = self.bound.len();
        let text = write(self);
        self.bound.truncate(count);
        text
    }

    pub fn constant(&mut self, kind: Type) -> String {
        match kind {
            Type::Number => self.below(3).to_string(),
            Type::Word => self.pick(&["ash", "elm", "oak"]).into(),
            Type::List => format!("[{}]", self.several(0, 3, |g| g.constant(Type::Number))),
            Type::Structure => self.structure(Self::constant),
            Type::Any => {
                self.pick(&["1", "ash", "2.5", "[]", "[ash 1]", "\"ash elm\"", "empty", "true"]).into()
            }
        }
    }

    fn structure(&mut self, mut part: impl FnMut(&mut Self, Type) -> String) -> String {
        let mut features = vec![("size", Type::Number), ("tree", Type::Word), ("parts", Type::List)];
        features.rotate_left(self.below(3));
        features.truncate(self.below(4));
        let features: Vec<_> =
            features.iter().map(|&(name, kind)| format!("{name}: {}", part(self, kind))).collect();
        format!("{{{}}}", features.join(" "))
    }

    fn compound(&mut self, kind: Type, mut part: impl FnMut(&mut Self, Type) -> String) -> String {
        match kind {
            Type::List if self.one_in(2) => format!("[{}]", self.several(1, 3, |g| part(g, Type::Number))),
            Type::List => {
                format!("[{} | {}]", self.several(1, 2, |g| part(g, Type::Number)), part(self, Type::List))
            }
            Type::Structure => self.structure(part),
            Type::Any => {
                let tag = self.pick(&["ash ", "elm ", ""]);
                let element = |g: &mut Self| {
                    let kind = g.kind();
                    part(g, kind)
                };
                format!("[{tag}{}]", self.several(1, 4, element))
            }
            Type::Number | Type::Word => self.constant(kind),
        }
    }

    fn arithmetic(&mut self) -> String {
        let usable = self.built_with.unwrap_or(self.bound.len());
        let operand = |g: &mut Self| match g.known_among(usable, Type::Number) {
            Some(name) if !g.one_in(3) => name,
            _ => g.pick(&["1", "2", "Count"]).into(),
        };
        format!("@({} {})", self.pick(&["+", "-", "*", "min", "max"]), self.several(1, 3, operand))
    }

    /// A term that should be ground.
    pub fn value(&mut self, kind: Type) -> String {
        match (self.below(12), kind) {
            _ if self.one_in(150) => self.stray(),
            (0..7, _) if let Some(name) = self.known_among(self.bound.len(), kind) => name,
            (7 | 8, Type::Number) => self.arithmetic(),
            (7 | 8, _) => self.compound(kind, Self::value),
            (9, _) => global(kind).into(),
            _ => self.constant(kind),
        }
    }

    /// A term to match against, whose new variables then have values.
    pub fn pattern(&mut self, kind: Type) -> String {
        match (self.below(16), kind) {
            (0, _) => "?".into(),
            (1, _) => self.constant(kind),
            (2, _) => self.value(kind),
            (3..6, Type::List | Type::Any) => self.compound(kind, Self::pattern),
            // A feature that the structure lacks is added without a value.
            (3..6, Type::Structure) => self.aside(|g| g.structure(Self::pattern)),
            _ => self.fresh(kind),
        }
    }

    /// Writes terms that are all built before any is matched, so none may compute with what another binds.
    pub fn built_at_once(&mut self, write: impl FnOnce(&mut Self) -> String) -> String {
        let outer = self.built_with;
        self.built_with = outer.or(Some(self.bound.len()));
        let text = write(self);
        self.built_with = outer;
        text
    }

    /// One term for each parameter: `early` ones are written first, though they may stand anywhere.
    pub fn arguments(
        &mut self,
        parameters: &[Parameter],
        early: impl Fn(&mut Self, Type) -> String,
        between: impl FnOnce(&mut Self),
        late: impl Fn(&mut Self, Type) -> String,
    ) -> Vec<String> {
        let inputs: Vec<_> =
            parameters.iter().map(|it| (!it.is_result).then(|| early(self, it.kind))).collect();
        between(self);
        inputs
            .into_iter()
            .zip(parameters)
            .map(|(input, it)| input.unwrap_or_else(|| late(self, it.kind)))
            .collect()
    }
}

/// The global that holds values of a type.
pub fn global(kind: Type) -> &'static str {
    match kind {
        Type::Number => "Count",
        Type::Word => "Tree",
        Type::List => "Numbers",
        Type::Structure => "Thing",
        Type::Any => "Anything",
    }
}
