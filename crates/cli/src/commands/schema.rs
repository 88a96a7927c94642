//! `schema`: writes JSON Schemas for editors and for kubeconform.

use std::path::PathBuf;

use clap::Args;
use mcpg_ide::json_schema;
use mcpg_loader::write_files;
use mcpg_policies::display::Sanitized;

use crate::error::Result;
use crate::output::print_stdout;

#[derive(Args)]
pub(super) struct SchemaArgs {
    /// The directory for the schemas. It is created if it does not exist
    #[arg(long = "out", short, value_name = "DIRECTORY")]
    output_directory: PathBuf,
}

impl SchemaArgs {
    pub(super) fn run(&self) -> Result<()> {
        let files = json_schema::generate_files();
        write_files(&self.output_directory, &files)?;
        print_stdout(|writer| {
            let mut paths = files.iter().map(|(path, _)| self.output_directory.join(path));
            paths.try_for_each(|path| writeln!(writer, "{}", Sanitized(&path.to_string_lossy())))
        })
    }
}
