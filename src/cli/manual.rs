//! `octaray completions` and `octaray man`.

use super::sink::write_to;
use anyhow::Result;
use clap::Command;
use clap_complete::Shell;
use clap_mangen::Man;

pub fn completions(shell: Shell, mut command: Command) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "octaray", &mut script);
    write_to("-".as_ref(), |stream| stream.write_all(&script))
}

/// One page, with each subcommand's flags after the program's own.
pub fn man_page(command: Command) -> Result<()> {
    write_to("-".as_ref(), |stream| {
        Man::new(command.clone()).render(stream)?;
        for subcommand in
            command.get_subcommands().filter(|subcommand| subcommand.get_arguments().next().is_some())
        {
            let mut options = Vec::new();
            Man::new(subcommand.clone()).render_options_section(&mut options)?;
            let heading = format!(".SH \"OCTARAY {}\"", subcommand.get_name().to_uppercase());
            write!(stream, "{}", String::from_utf8_lossy(&options).replacen(".SH OPTIONS", &heading, 1))?;
        }
        Ok(())
    })
}
