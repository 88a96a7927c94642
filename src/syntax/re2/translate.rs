//! Translates a pattern from Go's syntax, which Kubernetes uses, to the syntax of Rust's `regex` crate.
//!
//! In Go, `\d`, `\s`, `\w` and `\b` are ASCII-only, `\Q…\E` quotes literal text, a brace that does not start a counted
//! repetition is a literal, and classes have neither nesting nor set operators. Only Go has octal escapes, `\p{^Name}`
//! and groups with the same name.

/// A pattern in Rust's syntax, with the counts that determine the cost of compiling it.
pub struct Translation {
    pub pattern: String,
    /// The number of classes that the compiler must look up in the Unicode tables.
    pub unicode_class_count: usize,
    /// The number of non-ASCII classes that may be case folded. Case folding visits every character of a class.
    pub unicode_case_fold_count: usize,
}

/// Translates `pattern` without validating it.
pub fn translate(pattern: &str) -> Translation {
    let mut translator =
        Translator { rest: pattern, output: String::new(), unicode_class_count: 0, non_ascii_class_count: 0 };
    while let Some(c) = translator.next_char() {
        translator.translate_char(c);
    }
    let Translator { output, unicode_class_count, non_ascii_class_count, .. } = translator;
    let mut flags = pattern.split("(?").skip(1).flat_map(|group| group.chars().take_while(|c| "imsUuxR-".contains(*c)));
    let unicode_case_fold_count =
        if flags.any(|flag| flag == 'i') { non_ascii_class_count + unicode_class_count } else { 0 };
    Translation { pattern: output, unicode_class_count, unicode_case_fold_count }
}

struct Translator<'a> {
    rest: &'a str,
    output: String,
    unicode_class_count: usize,
    /// The number of bracketed classes that may contain non-ASCII characters.
    non_ascii_class_count: usize,
}

impl Translator<'_> {
    fn next_char(&mut self) -> Option<char> {
        let mut chars = self.rest.chars();
        let next = chars.next();
        self.rest = chars.as_str();
        next
    }

    fn copy_bytes(&mut self, len: usize) {
        let (copied, rest) = self.rest.split_at(len);
        self.output += copied;
        self.rest = rest;
    }

    fn push_literal(&mut self, c: char) {
        if c.is_ascii_punctuation() && c != '<' && c != '>' {
            self.output.push('\\');
        }
        self.output.push(c);
    }

    fn translate_char(&mut self, c: char) {
        match c {
            '\\' => self.translate_escape(),
            '[' => self.translate_class(),
            '{' if !starts_with_count(self.rest) => self.push_literal(c),
            '(' if let Some(rest) = strip_group_name(self.rest) => {
                self.output.push(c);
                self.rest = rest;
            }
            _ => self.output.push(c),
        }
    }

    fn translate_escape(&mut self) {
        let Some(c) = self.next_char() else { return self.output.push('\\') };
        match c {
            'd' => self.output += "[0-9]",
            'D' => self.output += "[^0-9]",
            's' => self.output += r"[\t\n\f\r ]",
            'S' => self.output += r"[^\t\n\f\r ]",
            'w' => self.output += "[0-9A-Za-z_]",
            'W' => self.output += "[^0-9A-Za-z_]",
            'b' => self.output += r"(?-u:\b)",
            'B' => self.output += r"(?-u:\B)",
            'Q' => {
                let (quoted, rest) = self.rest.split_once(r"\E").unwrap_or((self.rest, ""));
                quoted.chars().for_each(|c| self.push_literal(c));
                self.rest = rest;
            }
            // A single digit other than 0 would be a backreference.
            '0'..='7' if c == '0' || self.rest.starts_with(|next: char| next.is_digit(8)) => self.translate_octal(c),
            'p' | 'P'
                if let Some((name, rest)) = self.rest.strip_prefix("{^").and_then(|rest| rest.split_once('}')) =>
            {
                self.unicode_class_count += 1;
                self.output.extend([if c == 'p' { r"\P{" } else { r"\p{" }, name, "}"]);
                self.rest = rest;
            }
            'p' | 'P' | 'x' => {
                self.unicode_class_count += usize::from(c != 'x');
                self.output.extend(['\\', c]);
                if self.rest.starts_with('{') {
                    self.copy_bytes(self.rest.find('}').map_or(self.rest.len(), |close| close + 1));
                }
            }
            _ if c.is_ascii_punctuation() => self.push_literal(c),
            _ => self.output.extend(['\\', c]),
        }
    }

    /// Translates an escape of up to three octal digits, of which `first_digit` has been consumed.
    fn translate_octal(&mut self, first_digit: char) {
        let len = self.rest.chars().take(2).take_while(|c| c.is_digit(8)).count();
        let (digits, rest) = self.rest.split_at(len);
        let digits = [first_digit].into_iter().chain(digits.chars()).filter_map(|digit| digit.to_digit(8));
        self.output += &format!(r"\x{{{:x}}}", digits.fold(0, |code_point, digit| code_point * 8 + digit));
        self.rest = rest;
    }

    fn translate_class(&mut self) {
        self.output.push('[');
        self.copy_bytes(usize::from(self.rest.starts_with('^')));
        let start = self.output.len();
        // `may_start_range` is true after a single character, which a `-` turns into the start of a range.
        let (mut may_start_range, mut is_in_range) = (false, false);
        while let Some(c) = self.next_char() {
            let item_start = self.output.len();
            match c {
                ']' if item_start > start => {
                    self.output.push(c);
                    break;
                }
                '-' if may_start_range && !self.rest.starts_with(']') => {
                    self.output.push(c);
                    (may_start_range, is_in_range) = (false, true);
                    continue;
                }
                '[' if let Some(len) = measure_posix_class(self.rest) => {
                    self.output.push(c);
                    self.copy_bytes(len);
                }
                '\\' => self.translate_escape(),
                _ => self.push_literal(c),
            }
            let is_set = ["[", r"\p", r"\P"].iter().any(|marker| self.output[item_start..].starts_with(marker));
            (may_start_range, is_in_range) = (!is_set && !is_in_range, false);
        }
        let class = &self.output[start..];
        let may_be_non_ascii = !class.is_ascii()
            || ["[^", "[:^", r"\x{", r"\u", r"\U", r"\p", r"\P"].iter().any(|marker| class.contains(marker));
        self.non_ascii_class_count += usize::from(may_be_non_ascii);
    }
}

/// Returns whether `text`, which follows a `{`, starts with repetition bounds such as `2}`, `2,}` or `2,5}`.
fn starts_with_count(text: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    let after_min = text.trim_start_matches(is_digit);
    let after_max = after_min.strip_prefix(',').map_or(after_min, |max| max.trim_start_matches(is_digit));
    text.starts_with(is_digit) && after_max.starts_with('}')
}

/// Returns `text`, which follows a `(`, without the `?P<name>` or `?<name>` at its start.
fn strip_group_name(text: &str) -> Option<&str> {
    let name = text.strip_prefix("?P<").or_else(|| text.strip_prefix("?<"))?;
    let after_name = name.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
    // Without the name, a `?` would start a group's flags.
    after_name.strip_prefix('>').filter(|rest| after_name.len() < name.len() && !rest.starts_with('?'))
}

/// Returns the length of the POSIX class, such as `:alpha:]`, at the start of `text`, which follows a `[`.
fn measure_posix_class(text: &str) -> Option<usize> {
    let after_name = text.strip_prefix(':')?.trim_start_matches(|c: char| c == '^' || c.is_ascii_lowercase());
    after_name.strip_prefix(":]").map(|rest| text.len() - rest.len())
}
