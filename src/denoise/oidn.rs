//! Intel's Open Image Denoise 2, through its C interface. It is loaded when first asked for.

use super::Guides;
use crate::image::{Image, Pixels};
use libloading::Library;
use octaray_core::InvalidScene;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::sync::OnceLock;

const LIBRARY: &str = if cfg!(windows) {
    "OpenImageDenoise.dll"
} else if cfg!(target_os = "macos") {
    "libOpenImageDenoise.2.dylib"
} else {
    "libOpenImageDenoise.so.2"
};
const SEARCH_PATH: &str = if cfg!(windows) {
    "`bin` folder on PATH"
} else if cfg!(target_os = "macos") {
    "`lib` folder on DYLD_LIBRARY_PATH"
} else {
    "`lib` folder on LD_LIBRARY_PATH"
};
const DEVICE_TYPE_CPU: c_int = 1;
const FORMAT_FLOAT3: c_int = 3;

type Handle = *mut c_void;
type Name = *const c_char;

macro_rules! functions {
    ($($field:ident = $symbol:literal ($($argument:ty),*) $(-> $result:ty)?;)*) => {
        pub struct OpenImageDenoise {
            $($field: unsafe extern "C" fn($($argument),*) $(-> $result)?,)*
            _library: Library,
        }

        impl OpenImageDenoise {
            fn open() -> Result<Self, libloading::Error> {
                // SAFETY: the library's initialisers have no conditions. These are its functions' types in
                // `oidn.h` throughout version 2, and it is kept loaded beside them.
                unsafe {
                    let library = Library::new(LIBRARY)?;
                    Ok(Self { $($field: *library.get($symbol)?,)* _library: library })
                }
            }
        }
    };
}

functions! {
    new_device = b"oidnNewDevice" (c_int) -> Handle;
    set_device_int = b"oidnSetDeviceInt" (Handle, Name, c_int);
    set_device_bool = b"oidnSetDeviceBool" (Handle, Name, bool);
    commit_device = b"oidnCommitDevice" (Handle);
    device_error = b"oidnGetDeviceError" (Handle, *mut Name) -> c_int;
    release_device = b"oidnReleaseDevice" (Handle);
    new_filter = b"oidnNewFilter" (Handle, Name) -> Handle;
    set_image = b"oidnSetSharedFilterImage" (Handle, Name, *const f32, c_int, usize, usize, usize, usize, usize);
    set_filter_bool = b"oidnSetFilterBool" (Handle, Name, bool);
    commit_filter = b"oidnCommitFilter" (Handle);
    execute_filter = b"oidnExecuteFilter" (Handle);
    release_filter = b"oidnReleaseFilter" (Handle);
}

impl OpenImageDenoise {
    /// Fails unless it is installed, and runs on this CPU.
    pub fn load() -> Result<&'static Self, InvalidScene> {
        static LOADED: OnceLock<Result<OpenImageDenoise, InvalidScene>> = OnceLock::new();
        let loaded = LOADED.get_or_init(|| {
            let library = Self::open().map_err(|error| {
                InvalidScene(format!(
                    "denoising needs Intel's Open Image Denoise 2 ({error}). Install it with `conda install -c \
                     conda-forge openimagedenoise`, or from https://www.openimagedenoise.org, and put its {SEARCH_PATH}"
                ))
            })?;
            library.with_device(|_| {}).map(|()| library)
        });
        loaded.as_ref().map_err(Clone::clone)
    }

    /// `work` is given a device that is ready.
    fn with_device(&self, work: impl FnOnce(Handle)) -> Result<(), InvalidScene> {
        // SAFETY: the device is used only if it was made, and is released once, after its message has been
        // copied. The error of a null device is that of making one.
        unsafe {
            let (device, mut message) = ((self.new_device)(DEVICE_TYPE_CPU), c"".as_ptr());
            if !device.is_null() {
                (self.set_device_int)(device, c"numThreads".as_ptr(), rayon::current_num_threads() as c_int);
                (self.set_device_bool)(device, c"setAffinity".as_ptr(), false);
                (self.commit_device)(device);
                work(device);
            }
            let problem = ((self.device_error)(device, &mut message) != 0 || device.is_null()).then(|| {
                let message = if message.is_null() { c"" } else { CStr::from_ptr(message) };
                InvalidScene(format!("Open Image Denoise failed: {}", message.to_string_lossy()))
            });
            if !device.is_null() {
                (self.release_device)(device);
            }
            problem.map_or(Ok(()), Err)
        }
    }

    /// Denoises a linear picture, and its alpha too if `cleans_alpha`.
    pub fn run(
        &self,
        image: &mut Image,
        guides: Option<&Guides>,
        cleans_alpha: bool,
    ) -> Result<(), InvalidScene> {
        let (size, channels) = (image.size(), image.channels());
        let Pixels::Floats(floats) = &mut image.pixels else { return Ok(()) };
        // Which channels are taken for red, green and blue.
        for from in [[0, 1, 2], [3; 3]].into_iter().take(1 + usize::from(cleans_alpha && channels == 4)) {
            let noisy: Vec<f32> =
                floats.chunks(channels).flat_map(|pixel| from.map(|channel| pixel[channel])).collect();
            let clean = self.clean(&noisy, size, guides, from[0] == 0)?;
            for (pixel, clean) in floats.chunks_mut(channels).zip(clean.chunks(3)) {
                if from[0] == 0 {
                    pixel[..3].copy_from_slice(clean);
                } else if pixel[3] < 1.0 {
                    // What is wholly covered stays so, and what is too faint for a byte is clear.
                    pixel[3] = if clean[0] * 255.0 < 1.0 { 0.0 } else { clean[0] };
                }
            }
        }
        Ok(())
    }

    fn clean(
        &self,
        noisy: &[f32],
        size: [u32; 2],
        guides: Option<&Guides>,
        is_hdr: bool,
    ) -> Result<Vec<f32>, InvalidScene> {
        let ([width, height], mut clean) = (size.map(|side| side as usize), vec![0f32; noisy.len()]);
        let guides = guides.iter().flat_map(|guides| {
            [(c"albedo", guides.albedo.to_floats()), (c"normal", guides.normal.to_floats())]
        });
        let inputs: Vec<_> = guides.chain([(c"color", noisy.into())]).collect();
        assert!(inputs.iter().all(|input| input.1.len() == 3 * width * height), "all are of one film");
        // SAFETY: every image has three floats for each pixel, and outlives the filter, which writes only to
        // `clean`. A filter that could not be made is null, which each call reports as an error.
        self.with_device(|device| unsafe {
            let filter = (self.new_filter)(device, c"RT".as_ptr());
            let images = inputs.iter().map(|(name, values)| (*name, values.as_ptr()));
            for (name, values) in images.chain([(c"output", clean.as_mut_ptr().cast_const())]) {
                (self.set_image)(filter, name.as_ptr(), values, FORMAT_FLOAT3, width, height, 0, 0, 0);
            }
            (self.set_filter_bool)(filter, c"hdr".as_ptr(), is_hdr);
            (self.commit_filter)(filter);
            (self.execute_filter)(filter);
            (self.release_filter)(filter);
        })?;
        Ok(clean)
    }
}
