//! The shell scripts that the nodes run, in the folder of parts.

use super::slurm::quote;
use anyhow::Result;
use std::path::Path;

/// A node with no AVX2 leaves this file, and from then on the whole render is portable.
const NO_AVX2: &str = "no-avx2";

/// The back end of the parts in `folder` when none is chosen. The nodes may be older than the
/// machine that submits, or unlike one another, and far more have AVX2 than AVX-512.
pub fn usual_simd(folder: &Path) -> &'static str {
    if folder.join(NO_AVX2).exists() { "portable" } else { "avx2" }
}

pub struct Scripts<'a> {
    pub folder: &'a Path,
    pub threads: Option<u16>,
    /// The back end, if the user chose one.
    pub simd: Option<&'a str>,
    /// The scene and its flags, quoted.
    pub render: String,
    pub format: &'a str,
    pub shards: u32,
}

impl Scripts<'_> {
    fn start(&self) -> Result<String> {
        Ok(format!("#!/bin/sh\ncd {} || exit 1\n", quote(self.folder)?))
    }

    fn program(&self) -> Result<String> {
        let granted = "\"${SLURM_CPUS_PER_TASK:-${SLURM_CPUS_ON_NODE:-1}}\"";
        let threads = self.threads.map_or(granted.into(), |threads| threads.to_string());
        Ok(format!("{} --threads {threads}", quote(std::env::current_exe()?)?))
    }

    /// Renders shard `$k`.
    fn shard(&self, simd: &str) -> Result<String> {
        let Self { render, format, shards, .. } = self;
        let program = self.program()?;
        Ok(format!(
            "{program} {render} --simd {simd} --format {format} --shard \"$k/{shards}\" -o \"$k.part\""
        ))
    }

    /// A task of the array whose index 0 is shard `first`.
    pub fn task(&self, first: u32) -> Result<String> {
        let mut script = format!("{}k=$((SLURM_ARRAY_TASK_ID + {first}))\n", self.start()?);
        if self.simd.is_none() {
            // Asking for a back end that the CPU lacks is bad usage, which has status 2.
            script += &format!(
                "{} --simd avx2 man >/dev/null 2>&1\n[ $? != 2 ] || : >{NO_AVX2}\n\
                 if [ -e {NO_AVX2} ]; then simd=portable; else simd=avx2; fi\n",
                self.program()?
            );
        }
        Ok(format!("{script}exec {}\n", self.shard(self.simd.unwrap_or("$simd"))?))
    }

    /// First renders again any shard that began before a node turned out to have no AVX2.
    pub fn merge(&self, output: &Path) -> Result<String> {
        let mut script = format!("{}k=0\nwhile [ $k -lt {} ]; do\n", self.start()?, self.shards);
        if self.simd.is_none() {
            script += &format!(
                "    if [ -e {NO_AVX2} ] && ! head -n 2 $k.part | grep -q '\"simd\":\"portable\"'; then\n        \
                 {} || exit 1\n    fi\n",
                self.shard("portable")?
            );
        }
        Ok(format!(
            "{script}    set -- \"$@\" $k.part\n    k=$((k + 1))\ndone\nexec {} merge \"$@\" --format {} -o {}\n",
            self.program()?,
            self.format,
            quote(output)?
        ))
    }
}
