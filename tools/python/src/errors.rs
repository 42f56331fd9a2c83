//! The library's errors as Python's.

use megascope::ErrorKind;
use pyo3::exceptions::{PyFileNotFoundError, PyOSError, PyValueError};
use pyo3::{PyErr, import_exception};

import_exception!(megascope.errors, ExpressionError);
import_exception!(megascope.errors, FormatError);
import_exception!(megascope.errors, UnreadableError);

pub fn raise(error: megascope::Error) -> PyErr {
    let message = error.to_string();
    match error.kind() {
        ErrorKind::NotFound => PyFileNotFoundError::new_err(message),
        ErrorKind::Writing => PyOSError::new_err(message),
        ErrorKind::Format => FormatError::new_err(message),
        ErrorKind::Expression => ExpressionError::new_err(message),
        ErrorKind::Unreadable => UnreadableError::new_err(message),
        _ => PyValueError::new_err(message),
    }
}
