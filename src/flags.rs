//! Small sets of named flags.

/// Declares a type that holds any combination of the listed flags.
macro_rules! flags {
    ($(#[$doc:meta])* $name:ident { $($(#[$flag_doc:meta])* $flag:ident = $bit:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub struct $name(u16);

        #[allow(dead_code, reason = "not every set needs every operation")]
        impl $name {
            pub const NONE: $name = $name(0);
            $($(#[$flag_doc])* pub const $flag: $name = $name(1 << $bit);)*

            pub const fn and(self, other: $name) -> $name {
                $name(self.0 | other.0)
            }

            /// Whether any of these flags is set.
            pub fn has(self, flags: $name) -> bool {
                self.0 & flags.0 != 0
            }

            /// Says whether that changed anything.
            pub fn add(&mut self, flags: $name) -> bool {
                let before = std::mem::replace(self, self.and(flags));
                before != *self
            }
        }
    };
}

pub(crate) use flags;
