//! A cursor over the text of a pattern.

pub(super) struct Scanner<'a> {
    /// The input that has not been consumed.
    pub(super) rest: &'a str,
}

impl<'a> Scanner<'a> {
    pub(super) fn next_char(&mut self) -> Option<char> {
        self.take_while(1, |_| true).chars().next()
    }

    /// Consumes `prefix` if the input starts with it, and returns whether it did.
    pub(super) fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    /// Consumes and returns up to `max_count` characters that satisfy `predicate`.
    pub(super) fn take_while(&mut self, max_count: usize, predicate: impl Fn(char) -> bool) -> &'a str {
        let len = self.rest.chars().take(max_count).take_while(|&c| predicate(c)).map(char::len_utf8).sum();
        let taken;
        (taken, self.rest) = self.rest.split_at(len);
        taken
    }

    /// Consumes the input up to and including `delimiter`, and returns the text before `delimiter`. Returns `None`
    /// and consumes nothing if `delimiter` is absent.
    pub(super) fn take_until(&mut self, delimiter: &str) -> Option<&'a str> {
        let taken;
        (taken, self.rest) = self.rest.split_once(delimiter)?;
        Some(taken)
    }

    /// Consumes and returns all remaining input.
    pub(super) fn take_rest(&mut self) -> &'a str {
        std::mem::take(&mut self.rest)
    }
}
