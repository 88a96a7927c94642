//! The errors of RE2 validation.

/// The reason that a pattern does not compile in Go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Re2Error {
    #[error("a repetition's minimum is greater than its maximum")]
    InvalidRepetitionRange,
    #[error("the repetition count exceeds 1000")]
    RepeatCountTooLarge,
    #[error("a repetition operator has no operand")]
    MissingRepetitionOperand,
    #[error("a repetition operator follows another")]
    NestedRepetition,
    #[error("groups are nested more than 1000 levels deep")]
    NestingTooDeep,
    #[error("a ) has no matching (")]
    UnopenedGroup,
    #[error("a ( has no matching )")]
    UnclosedGroup,
    #[error("a group has a lookaround, a flag or a name that RE2 does not support")]
    UnsupportedGroupSyntax,
    #[error("a [ has no matching ]")]
    UnclosedClass,
    #[error("a character range starts after its end")]
    InvalidClassRange,
    #[error("a POSIX class name is unknown")]
    UnknownPosixClass,
    #[error("a Unicode class name is unknown")]
    UnknownUnicodeClass,
    #[error("an escape sequence is not valid in RE2")]
    InvalidEscape,
}
