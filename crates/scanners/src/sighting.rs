/// One access point in a scanner's list.
#[derive(Default)]
pub(crate) struct Sighting {
    pub address: String,
    pub network: String,
    pub dbm: Option<f32>,
    pub age_seconds: Option<f64>,
    pub band: Option<u8>,
    /// The adapter, where the scanner lists an address once for each.
    pub adapter: Option<String>,
}
