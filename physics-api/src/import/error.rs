//! Why a file cannot be used.

use std::{fmt, io};

use super::Node;
use crate::Error;

/// Why a file could not be read, or its scene not added to a world. It prints as the file's name
/// and the whole cause.
#[derive(Debug)]
#[non_exhaustive]
pub struct ImportError {
    /// The file's path, or the name that came with its bytes.
    pub file: String,
    /// The cause.
    pub kind: ImportErrorKind,
}

/// The cause of an [`ImportError`].
#[derive(Debug)]
#[non_exhaustive]
pub enum ImportErrorKind {
    /// The file could not be opened or read.
    Io(io::Error),
    /// The file is broken or holds no scene, or an option is out of range.
    #[non_exhaustive]
    Invalid {
        /// What is wrong, and where.
        message: String,
    },
    /// The file is valid, but needs features that this version lacks. All of them are listed.
    Unsupported(Vec<Missing>),
    /// A body, collider or joint is past the [`limits`](crate::limits), or the world would not take it.
    #[non_exhaustive]
    Refused {
        /// The node that it came from.
        node: Node,
        /// What is wrong with it.
        error: Error,
    },
}

/// Something that a file needs and this version lacks.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Missing {
    /// Such as `joints`.
    pub what: &'static str,
    /// Every node that needs it.
    pub nodes: Vec<Node>,
}

impl ImportErrorKind {
    pub(super) fn invalid(message: impl fmt::Display) -> Self {
        Self::Invalid { message: message.to_string() }
    }

    pub(super) fn at(node: &Node, message: impl fmt::Display) -> Self {
        Self::invalid(format_args!("{node}: {message}"))
    }

    pub(super) fn on_line(self, line: usize) -> Self {
        Self::invalid(format_args!("line {line}: {self}"))
    }

    pub(super) fn refused(node: &Node, error: Error) -> Self {
        Self::Refused { node: node.clone(), error }
    }

    pub(super) fn in_file(self, file: &str) -> ImportError {
        ImportError { file: file.to_owned(), kind: self }
    }
}

impl std::error::Error for ImportError {}

impl fmt::Display for ImportError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: {}", self.file, self.kind)
    }
}

impl fmt::Display for ImportErrorKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Io(error) => write!(formatter, "cannot be read: {error}"),
            Self::Invalid { message } => formatter.write_str(message),
            Self::Unsupported(missing) => {
                let missing: Vec<_> = missing.iter().map(Missing::to_string).collect();
                write!(formatter, "needs what this version cannot import: {}", missing.join("; "))
            }
            Self::Refused { node, error } => write!(formatter, "{node}: {error}"),
        }
    }
}

/// Names the first few nodes, and counts the rest.
impl fmt::Display for Missing {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        const NAMED: usize = 12;
        let named: Vec<_> = self.nodes.iter().take(NAMED).map(Node::to_string).collect();
        write!(formatter, "{} ({}", self.what, named.join(", "))?;
        if self.nodes.len() > NAMED {
            write!(formatter, " and {} more", self.nodes.len() - NAMED)?;
        }
        formatter.write_str(")")
    }
}
