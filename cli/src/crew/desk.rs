//! Sends what is written to the main output where it belongs: in the open piece, or else, on the
//! lead, in the output itself.

use std::{
    cell::RefCell,
    io::{self, Seek, Write},
    rc::Rc,
};

use seqlark_core::Sink;

use super::Piece;
use crate::files::Target;

/// What a note's last byte says that it is.
pub const FOR_THE_ENGINE: u8 = 0;
pub const FOR_THE_OUTPUT: u8 = 1;

#[derive(Default)]
pub struct Desk {
    /// Only the lead has it.
    pub target: Option<Target>,
    pub piece: Option<Piece>,
    /// A stream has no offsets, so the pieces' text goes to the lead as notes.
    pub is_stream: bool,
}

pub struct MainOutput(pub Rc<RefCell<Desk>>);

/// Any other output of a process that does not lead.
pub struct Unheard;

impl Desk {
    pub fn keep(&mut self, note: &[u8], kind: u8) -> io::Result<()> {
        let Some(Piece { notes, .. }) = &mut self.piece else { return Ok(()) };
        [&(note.len() as u64 + 1).to_le_bytes(), note, &[kind]]
            .iter()
            .try_for_each(|part| notes.push(part))
    }

    pub fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        match (&mut self.piece, &mut self.target) {
            (Some(_), _) if self.is_stream => self.keep(bytes, FOR_THE_OUTPUT),
            (Some(piece), _) => piece.text.push(bytes),
            (None, Some(Target::Stream(sink))) => sink.write_all(bytes),
            (None, Some(Target::File(file))) => file.write_all(bytes),
            (None, None) => Ok(()),
        }
    }
}

impl Write for MainOutput {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().write(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        match &mut self.0.borrow_mut().target {
            Some(Target::Stream(sink)) => sink.flush(),
            Some(Target::File(file)) => file.flush(),
            None => Ok(()),
        }
    }
}

impl Sink for MainOutput {
    fn commit(self: Box<Self>) -> io::Result<()> {
        match self.0.borrow_mut().target.take() {
            Some(Target::Stream(sink)) => sink.commit(),
            Some(Target::File(replacement)) => {
                // An earlier run may have written further, in other pieces.
                replacement.file().set_len(replacement.file().stream_position()?)?;
                Box::new(replacement).commit()
            }
            None => Ok(()),
        }
    }
}

impl Write for Unheard {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Sink for Unheard {
    fn commit(self: Box<Self>) -> io::Result<()> {
        Ok(())
    }
}
