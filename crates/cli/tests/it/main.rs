//! Runs the built command as a user would.

mod check;
mod data;
mod errors;
mod files;
mod fix;
mod hopper;
mod lesson;
mod mdbook;
mod ordering;
mod outputs;
mod profile;
mod reports;
mod sharing;
mod studies;

use std::{
    fs,
    io::Write,
    path::PathBuf,
    process::{Command, Stdio},
};

use serde_json::Value;
use tempfile::TempDir;

/// One warp reads a column of a 32 x 32 tile, which lies in one bank: 32 wavefronts.
const COLUMN: &str = "\
__global__ void column(float* out) {
    __shared__ float tile[32][32];
    for (int row = 0; row < 32; row++) tile[row][threadIdx.x] = row;
    __syncthreads();
    out[threadIdx.x] = tile[threadIdx.x][0];
}
int main() { float* out; column<<<1, 32>>>(out); }
";

/// An empty folder in which the command runs.
struct Folder(TempDir);

struct Outcome {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Folder {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn with(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// `line` is split as a shell would split it.
    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_warplens"));
        command.args(shlex::split(line).unwrap()).current_dir(&self.0).env_remove("CLICOLOR_FORCE");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn pipe(&self, stdin: &str, line: &str) -> Outcome {
        let mut child = self.command(line).spawn().unwrap();
        child.stdin.take().unwrap().write_all(stdin.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let status = output.status.code().unwrap();
        Outcome { status, stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    fn run(&self, line: &str) -> Outcome {
        self.pipe("", line)
    }

    fn text(&self, line: &str) -> String {
        self.run(line).success()
    }

    fn json(&self, line: &str) -> Value {
        parse(&self.text(&format!("{line} --json")))
    }
}

impl Outcome {
    fn success(self) -> String {
        assert_eq!(self.status, 0, "{}", self.stderr);
        self.stdout
    }
}

fn parse(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

fn json(line: &str) -> Value {
    Folder::new().json(line)
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no `{part}` in:\n{text}");
    }
}
