use flate2::{Decompress, FlushDecompress, Status};
pub const SLACK_BYTES: usize = 0;
pub struct Inflater(Decompress);
impl Inflater {
    pub fn new() -> Self {
        Self(Decompress::new(false))
    }
    pub fn inflate(&mut self, deflated: &[u8], out: &mut [u8]) -> Option<usize> {
        self.0.reset(false);
        let status = self.0.decompress(deflated, out, FlushDecompress::Finish).ok()?;
        (status == Status::StreamEnd).then_some(self.0.total_out() as usize)
    }
}
