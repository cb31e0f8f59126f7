use candle_core::Device;
use serde::{Deserialize, Serialize};

use crate::{Error, Width};

/// What does a network's arithmetic.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Backend {
    /// CPU kernels that skip zeros, at the widest vectors that the processor has.
    #[default]
    Tuned,
    /// The same kernels at a given width, so that each can be tested.
    TunedAt(Width),
    /// candle's own operations and autograd, on the CPU.
    Plain,
    /// candle's own operations and autograd, on the first NVIDIA GPU.
    Cuda,
}

impl Backend {
    /// Fails if this build or this machine cannot run the backend.
    pub fn check(self) -> Result<(), Error> {
        self.device().map(drop)
    }

    pub(crate) fn device(self) -> Result<Device, Error> {
        match self {
            Self::Cuda if cfg!(feature = "cuda") => Device::new_cuda(0).map_err(Error::NoGpu),
            Self::Cuda => Err(Error::Unavailable(
                "this build has no CUDA support\n  Build with `--features cuda`, or leave out --cuda.",
            )),
            Self::TunedAt(width) if !Width::available().contains(&width) => {
                Err(Error::Unavailable("this processor lacks that vector width"))
            }
            _ => Ok(Device::Cpu),
        }
    }

    /// The kernels' vector width, or `None` where candle does the work.
    pub(crate) fn width(self) -> Option<Width> {
        match self {
            Self::Tuned => Some(Width::widest()),
            Self::TunedAt(width) => Some(width),
            Self::Plain | Self::Cuda => None,
        }
    }
}
