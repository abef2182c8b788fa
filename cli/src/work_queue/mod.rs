//! The engine's [`WorkQueue`] on a file system: for MPI, for `--resume`, and for both.
//!
//! A partition's text is written at its offset in the unfinished output. Its record and its messages then
//! go in the coordinator's journal, so whatever the journal holds is done.

mod journal;
mod partition;
mod router;
mod transport;

use std::{
    cell::{Cell, RefCell},
    fs,
    io::{self, Seek, SeekFrom},
    path::{Path, PathBuf},
    rc::Rc,
    sync::{Arc, Mutex},
};

use journal::Journal;
pub use journal::{SharedJournal, lock};
#[cfg(feature = "mpi")]
pub use partition::PartitionRecord;
pub use partition::{PartitionOutput, SpillBuffer};
use router::{ENGINE_MESSAGE, MainOutput, NullSink, OUTPUT_TEXT, OutputRouter};
use same_file::is_same_file;
use seqlark_core::{
    Code, Command, Error, Machine, Result, Sink, Source, Spool, Storage,
    shell::{Recipients, RunOptions, WorkQueue},
};
use seqlark_fs::{FileStorage, OpenOutput, TempName};
#[cfg(feature = "mpi")]
pub use transport::{Claim, MapStart, OutputOffset};
pub use transport::{SingleProcess, Transport};

use crate::launch::Launch;

/// The limit on how much of a partition's text, or of its messages, stays in memory.
const MAX_BUFFERED_BYTES: u64 = 32 << 20;

pub struct JournaledQueue {
    files: Rc<FileStorage>,
    transport: RefCell<Box<dyn Transport>>,
    launch: Launch,
    /// Only the coordinator has a journal.
    journal: Option<SharedJournal>,
    job: String,
    output: Option<String>,
    resumes: bool,
    max_buffered: usize,
    router: Rc<RefCell<OutputRouter>>,
    /// Where the map's text starts.
    offset: Cell<u64>,
    /// Opening an input can only fail with an `io::Error`, so the full error is kept here.
    refusal: RefCell<Option<Error>>,
}

pub fn scratch_folder(options: &RunOptions) -> PathBuf {
    options.tmp_dir.as_ref().map_or_else(std::env::temp_dir, PathBuf::from)
}

pub fn keeps_checkpoints(command: &Command) -> bool {
    command.run_options().resume && command.has_partitions()
}

/// Opens the coordinator's journal, which with `--resume` is the checkpoint.
pub fn open_journal(command: &Command, machine: Machine) -> Result<SharedJournal> {
    let options = command.run_options();
    let journal = match options.output.as_deref().filter(|name| seqlark_fs::is_replaced(name)) {
        _ if !keeps_checkpoints(command) => Journal::in_scratch_space(&scratch_folder(options)),
        Some(output) => {
            refuse_working_files(command, output)?;
            let budget = options.max_memory().unwrap_or(machine.memory);
            Journal::checkpoint(checkpoint_of(output), &command.identity(), budget)
        }
        None => Err(Error::new(Code::Usage, "--resume keeps its checkpoint beside the output")
            .remedy("Name a file with -o")),
    };
    journal.map(Mutex::new).map(Arc::new)
}

/// `--resume` may write to its two files before every input has been opened, so this looks for them
/// among the options first.
fn refuse_working_files(command: &Command, output: &str) -> Result<()> {
    let working = [Some(checkpoint_of(output)), seqlark_fs::partial_of(output)];
    let is_working = |name: &String| {
        // Opening a named pipe would wait for its writer.
        Path::new(name).is_file()
            && working.iter().flatten().any(|path| is_same_file(path, name).unwrap_or(false))
    };
    let Some(name) = command.option_texts().into_iter().find(is_working) else { return Ok(()) };
    let error = Error::new(Code::Usage, "--resume would overwrite this file").in_file(&name);
    Err(error.remedy("Rename it, or give another -o"))
}

fn checkpoint_of(output: &str) -> PathBuf {
    format!("{output}.checkpoint").into()
}

pub fn max_buffered(options: &RunOptions) -> u64 {
    options.max_memory().map_or(u64::MAX, |budget| budget / 32).min(MAX_BUFFERED_BYTES)
}

impl JournaledQueue {
    pub fn new(
        command: &Command,
        files: Rc<FileStorage>,
        transport: Box<dyn Transport>,
        launch: Launch,
        journal: Option<SharedJournal>,
    ) -> Self {
        let options = command.run_options();
        Self {
            files,
            transport: RefCell::new(transport),
            launch,
            journal,
            job: command.identity(),
            output: options.output.clone(),
            resumes: keeps_checkpoints(command),
            max_buffered: max_buffered(options) as usize,
            router: Rc::default(),
            offset: Cell::new(0),
            refusal: RefCell::default(),
        }
    }

    /// Removes a checkpoint that is of no further use, and replaces the error of a refused input by its reason.
    pub fn finish<T>(&self, result: Result<T>) -> Result<T> {
        let target = self.router.borrow_mut().target.take();
        if let (Some(journal), Some(output), true) = (&self.journal, &self.output, self.resumes)
            && (result.is_ok() || !lock(journal).has_partitions())
        {
            let _ = fs::remove_file(checkpoint_of(output));
            if let Some(OpenOutput::File(unfinished)) = target {
                unfinished.discard();
            }
        }
        result.map_err(|error| self.refusal.take().unwrap_or(error))
    }

    fn write_error(&self, error: &io::Error) -> Error {
        Error::from_write(error, self.output.as_deref().unwrap_or("standard output"))
    }

    fn start(&self, journal: &SharedJournal, identity: &str) -> Result<transport::MapStart> {
        let ([done, _], output) = match &self.router.borrow().target {
            Some(OpenOutput::File(unfinished)) => {
                let mut file = unfinished.file();
                self.offset.set(file.stream_position().map_err(|error| self.write_error(&error))?);
                let kept @ [_, text] = lock(journal).begin(identity, file)?;
                let (path, name) =
                    (unfinished.path().to_owned(), self.output.clone().unwrap_or_default());
                (
                    kept,
                    Some(transport::OutputOffset { path, name, offset: self.offset.get() + text }),
                )
            }
            _ => (lock(journal).begin(identity, io::empty())?, None),
        };
        Ok(transport::MapStart { identity: format!("{} {identity}", self.job), done, output })
    }
}

impl WorkQueue for JournaledQueue {
    fn rank(&self) -> usize {
        self.launch.rank
    }

    fn ranks(&self) -> usize {
        self.launch.ranks
    }

    fn keeps_checkpoints(&self) -> bool {
        self.resumes
    }

    fn begin(&self, identity: &str) -> Result<u64> {
        let own = self.journal.as_ref().map(|journal| self.start(journal, identity)).transpose()?;
        let start = self.transport.borrow_mut().begin(own)?;
        if start.identity != format!("{} {identity}", self.job) {
            let cause =
                format!("rank {} has other options or inputs than rank 0", self.launch.rank);
            return Err(Error::new(Code::Cluster, cause)
                .remedy("Give every rank the same arguments, and files that all nodes share"));
        }
        self.router.borrow_mut().is_stream = start.output.is_none();
        if let Some(output) = start.output.filter(|_| !self.resumes) {
            // The coordinator may be the one that is killed.
            seqlark_fs::unfinished::add(output.path);
        }
        Ok(start.done)
    }

    fn claim(&self, units: u64) -> Result<u64> {
        let mut router = self.router.borrow_mut();
        let claim = self.transport.borrow_mut().claim(router.partition.take(), units)?;
        let buffer = || SpillBuffer::new(self.max_buffered, self.files.scratch_folder());
        router.partition = Some(PartitionOutput {
            #[cfg(feature = "mpi")]
            number: claim.number,
            units: claim.first_unit..claim.first_unit + units,
            text: buffer(),
            messages: buffer(),
        });
        Ok(claim.first_unit)
    }

    fn store_message(&self, message: &[u8]) -> Result<()> {
        self.router
            .borrow_mut()
            .store_message(message, ENGINE_MESSAGE)
            .map_err(|error| self.write_error(&error))
    }

    fn end(&self) -> Result<()> {
        let mut router = self.router.borrow_mut();
        self.transport.borrow_mut().end(router.partition.take())?;
        let text = self.journal.as_ref().map_or(0, |journal| lock(journal).end());
        if let Some(OpenOutput::File(unfinished)) = &router.target {
            let end = SeekFrom::Start(self.offset.get() + text);
            unfinished.file().seek(end).map_err(|error| self.write_error(&error))?;
        }
        Ok(())
    }

    fn next_message(&self) -> Result<Option<Vec<u8>>> {
        let Some(journal) = &self.journal else { return Ok(None) };
        loop {
            let Some(mut message) = lock(journal).next_message()? else { return Ok(None) };
            if message.pop() != Some(OUTPUT_TEXT) {
                return Ok(Some(message));
            }
            // The run's other outputs are still wanted when the reader of this one has gone.
            match self.router.borrow_mut().write(&message) {
                Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {}
                written => written.map_err(|error| self.write_error(&error))?,
            }
        }
    }

    fn gather(&self, to: Recipients, message: Vec<u8>) -> Result<Vec<Vec<u8>>> {
        self.transport.borrow_mut().gather(to, message)
    }

    fn exchange(&self, parts: (Vec<usize>, Vec<u8>)) -> Result<(Vec<usize>, Vec<u8>)> {
        self.transport.borrow_mut().exchange(parts)
    }
}

impl Storage for JournaledQueue {
    fn open(&self, name: &str) -> io::Result<Box<dyn Source>> {
        let refuse = |error: Error| {
            self.refusal.replace(Some(error));
            io::Error::other("it is refused")
        };
        let metadata = if name == "-" { None } else { Some(fs::metadata(name)?) };
        let Some(metadata) = metadata.filter(|found| found.is_file() || found.is_dir()) else {
            let cause = "a pipe cannot be read by several processes, or again after a kill";
            return Err(refuse(Error::new(Code::Usage, cause).in_file(name).remedy("Give a file")));
        };
        if let Some(journal) = self.journal.as_ref().filter(|_| self.resumes) {
            let stamp = (metadata.len(), metadata.modified().ok());
            lock(journal).check_input(name, stamp).map_err(refuse)?;
        }
        self.files.open(name)
    }

    fn exists(&self, name: &str) -> bool {
        self.files.exists(name)
    }

    fn is_device(&self, name: &str) -> bool {
        self.files.is_device(name)
    }

    fn has_folders(&self) -> bool {
        true
    }

    fn list(&self, name: &str) -> io::Result<Option<Vec<String>>> {
        self.files.list(name)
    }

    fn create(&self, name: Option<&str>) -> io::Result<Box<dyn Sink>> {
        let is_coordinator = self.launch.rank == 0;
        if name != self.output.as_deref() {
            let temp_name = if self.resumes { TempName::Fixed } else { TempName::Random };
            return if is_coordinator {
                self.files.start(name, temp_name).map(OpenOutput::into_sink)
            } else {
                Ok(Box::new(NullSink))
            };
        }
        if let Some(output) = name.filter(|_| self.resumes) {
            self.files.reserve(&checkpoint_of(output))?;
        }
        let temp_name = if self.resumes { TempName::Resumable } else { TempName::Random };
        self.router.borrow_mut().target =
            is_coordinator.then(|| self.files.start(name, temp_name)).transpose()?;
        Ok(Box::new(MainOutput(Rc::clone(&self.router))))
    }

    fn spool(&self) -> io::Result<Box<dyn Spool>> {
        self.files.spool()
    }
}
