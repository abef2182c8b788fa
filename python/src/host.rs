//! The core's host in Python: the file system, and an object that hears of progress, warnings and rows.

use std::{
    cell::RefCell, collections::HashMap, env, hint::black_box, io, iter::zip, path::PathBuf, rc::Rc,
};

use pyo3::prelude::*;
use seqlark_core::{
    Batch, Command, FileStorage, Host, Machine, Progress, Sink, Source, Spool, Storage,
};

use crate::columns::Columns;

/// Rows go to Python when they take this much.
const BATCH_BYTES: usize = 2 << 20;
const STANDARD_OUTPUT: &str = "-";

pub struct PythonHost {
    files: FileStorage,
    /// These names stand for temporary files, such as the text of a data frame or the standard output.
    paths: HashMap<String, String>,
    /// The outputs whose rows are wanted.
    tables: Vec<String>,
    listener: Rc<Listener>,
}

/// `Listener` in `seqlark/_run.py`.
struct Listener {
    object: Py<PyAny>,
    /// The first exception that Python raised, such as `KeyboardInterrupt`. It cancels the run.
    exception: RefCell<Option<PyErr>>,
}

struct TableSink {
    name: String,
    text: Box<dyn Sink>,
    /// The rows that have not gone to Python yet.
    pending: Option<Batch>,
    listener: Rc<Listener>,
}

impl Listener {
    fn call(&self, call: impl for<'py> FnOnce(&Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>>) {
        if self.exception.borrow().is_none() {
            let result = Python::attach(|py| {
                py.check_signals().and_then(|()| call(self.object.bind(py)).map(drop))
            });
            self.exception.replace(result.err());
        }
    }
}

impl PythonHost {
    pub fn new(
        command: &Command,
        paths: HashMap<String, String>,
        tables: Vec<String>,
        object: Py<PyAny>,
    ) -> Self {
        let scratch =
            command.run_options().tmp_dir.as_ref().map_or_else(env::temp_dir, PathBuf::from);
        let listener = Rc::new(Listener { object, exception: RefCell::default() });
        Self { files: FileStorage::with_scratch_folder(scratch), paths, tables, listener }
    }

    pub fn take_exception(&self) -> Option<PyErr> {
        self.listener.exception.take()
    }

    fn path<'a>(&'a self, name: &'a str) -> &'a str {
        self.paths.get(name).map_or(name, String::as_str)
    }
}

impl Host for PythonHost {
    fn storage(&self) -> &dyn Storage {
        self
    }

    fn machine(&self) -> Machine {
        seqlark_cli::detect_machine()
    }

    fn may_have_gpu(&self) -> bool {
        seqlark_cli::may_have_gpu()
    }

    fn progress(&self, Progress { stage, fraction, .. }: Progress) {
        self.listener.call(|object| object.call_method1("progress", (stage, fraction)));
    }

    fn warn(&self, message: &str) {
        self.listener.call(|object| object.call_method1("warn", (message,)));
    }

    fn is_cancelled(&self) -> bool {
        self.listener.exception.borrow().is_some()
    }
}

impl Storage for PythonHost {
    fn open(&self, name: &str) -> io::Result<Box<dyn Source>> {
        self.files.open(self.path(name))
    }

    fn exists(&self, name: &str) -> bool {
        self.files.exists(self.path(name))
    }

    fn is_pipe(&self, name: &str) -> bool {
        self.files.is_pipe(self.path(name))
    }

    fn is_device(&self, name: &str) -> bool {
        self.files.is_device(name)
    }

    fn has_folders(&self) -> bool {
        true
    }

    fn list(&self, name: &str) -> io::Result<Option<Vec<String>>> {
        self.files.list(self.path(name))
    }

    fn create(&self, name: Option<&str>) -> io::Result<Box<dyn Sink>> {
        let name = name.unwrap_or(STANDARD_OUTPUT).to_owned();
        let text = self.files.create(Some(self.path(&name)))?;
        if !self.tables.contains(&name) {
            return Ok(text);
        }
        let listener = Rc::clone(&self.listener);
        Ok(Box::new(TableSink { name, text, pending: None, listener }))
    }

    fn spool(&self) -> io::Result<Box<dyn Spool>> {
        self.files.spool()
    }
}

impl TableSink {
    fn send_rows(&mut self) -> io::Result<()> {
        if let Some(columns) = self.pending.take().map(Columns::new) {
            self.listener.call(|object| object.call_method1("add_rows", (&self.name, columns)));
        }
        self.check()
    }

    /// An exception must fail the run even after its last block, so that no output is committed.
    fn check(&self) -> io::Result<()> {
        match *self.listener.exception.borrow() {
            Some(_) => Err(io::Error::other("Python raised an exception")),
            None => Ok(()),
        }
    }
}

impl io::Write for TableSink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.text.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.send_rows()?;
        self.listener.call(|object| object.call_method0("flush"));
        self.check().and_then(|()| self.text.flush())
    }
}

impl Sink for TableSink {
    fn commit(self: Box<Self>) -> io::Result<()> {
        self.text.commit()
    }

    fn wants_batches(&self) -> bool {
        true
    }

    fn write_batch(&mut self, batch: Batch) -> io::Result<()> {
        if batch.buffers.is_empty() {
            batch.wants_buffers.get_or_init(|| ());
            raise_trim_threshold();
            let fields = serde_json::to_string(&batch.fields)?;
            self.listener.call(|object| object.call_method1("start_table", (&self.name, fields)));
            return Ok(());
        }
        match &mut self.pending {
            Some(pending) => {
                zip(&mut pending.buffers, &batch.buffers).for_each(|(all, more)| all.append(more))
            }
            None => self.pending = Some(batch),
        }
        let columns = self.pending.iter().flat_map(|pending| &pending.buffers);
        let bytes: usize = columns.map(|own| own.data.len() + size_of_val(&own.offsets[..])).sum();
        if bytes >= BATCH_BYTES { self.send_rows() } else { Ok(()) }
    }
}

/// glibc would return each batch's memory to the system, and fault it in again for the next batch.
/// It keeps twice the size of the largest block that was freed, for blocks of under 32 MiB.
fn raise_trim_threshold() {
    drop(black_box(Vec::<u8>::with_capacity(31 << 20)));
}
