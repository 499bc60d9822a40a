//! GPU architectures, and which releases build for them.

use std::fmt;
use std::str::FromStr;

use super::Release;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Arch {
    pub number: u16,
    /// `a` for one chip's own features, `f` for a family's.
    pub suffix: Option<char>,
}

type Version = (u16, u16);
const CURRENT: Version = (u16::MAX, 0);

/// Architectures, with the first and last release that accepts them.
const SUPPORT: &[(&[u16], Version, Version)] = &[
    (&[10, 11], (1, 0), (6, 5)),
    (&[12, 13], (2, 0), (6, 5)),
    (&[20], (3, 0), (8, 0)),
    (&[21], (3, 2), (8, 0)),
    (&[30], (4, 2), (10, 2)),
    (&[32], (6, 0), (10, 2)),
    (&[35], (5, 0), (11, 8)),
    (&[37], (6, 5), (11, 8)),
    (&[50], (6, 0), (12, 9)),
    (&[52], (6, 5), (12, 9)),
    (&[53], (7, 0), (12, 9)),
    (&[60, 61, 62], (8, 0), (12, 9)),
    (&[70], (9, 0), (12, 9)),
    (&[72], (9, 1), (12, 9)),
    (&[75], (10, 0), CURRENT),
    (&[80], (11, 0), CURRENT),
    (&[86], (11, 1), CURRENT),
    (&[87], (11, 4), CURRENT),
    (&[88], (13, 0), CURRENT),
    (&[89, 90], (11, 8), CURRENT),
    (&[100, 120], (12, 8), CURRENT),
    (&[101], (12, 8), (12, 9)),
    (&[103, 121], (12, 9), CURRENT),
    (&[107], (13, 4), CURRENT),
    (&[110], (13, 0), CURRENT),
];

impl Arch {
    pub const fn plain(number: u16) -> Self {
        Self { number, suffix: None }
    }

    /// What nvcc builds for when no flag says.
    pub fn default_of(release: Release) -> Self {
        Self::plain(match (release.major, release.minor) {
            (..6, _) | (6, 0) => 10,
            (..9, _) => 20,
            (..11, _) => 30,
            (..13, _) => 52,
            _ => 75,
        })
    }

    /// Every architecture that some release builds for, with the `a` and `f` forms.
    pub fn known() -> impl Iterator<Item = Arch> {
        SUPPORT.iter().flat_map(|(numbers, ..)| Self::forms_of(numbers, CURRENT))
    }

    /// Every architecture that a release builds for, with the `a` and `f` forms.
    pub fn all_of(release: Release) -> impl Iterator<Item = Arch> {
        let version = (release.major, release.minor);
        let rows =
            SUPPORT.iter().filter(move |&&(_, first, last)| (first..=last).contains(&version));
        rows.flat_map(move |(numbers, ..)| Self::forms_of(numbers, version))
    }

    fn forms_of(numbers: &[u16], version: Version) -> impl Iterator<Item = Arch> {
        let forms = |&number| [None, Some('a'), Some('f')].map(|suffix| Arch { number, suffix });
        numbers.iter().flat_map(forms).filter(move |arch| arch.suffix_exists_in(version))
    }

    fn suffix_exists_in(self, version: Version) -> bool {
        match self.suffix {
            None => true,
            Some('a') => self.number >= 90 && version >= (12, 0),
            Some(_) => self.number >= 100 && version >= (12, 9),
        }
    }

    pub fn is_supported_by(self, release: Release) -> bool {
        let version = (release.major, release.minor);
        self.suffix_exists_in(version)
            && match SUPPORT.iter().find(|(numbers, ..)| numbers.contains(&self.number)) {
                Some(&(_, first, last)) => (first..=last).contains(&version),
                None => release.without_build() >= super::NEWEST_MEASURED,
            }
    }
}

impl FromStr for Arch {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parsed = ["sm_", "compute_", "lto_"].iter().find_map(|prefix| {
            let rest = text.strip_prefix(prefix)?;
            let suffix = rest.chars().last().filter(|last| matches!(last, 'a' | 'f'));
            let number = rest[..rest.len() - usize::from(suffix.is_some())].parse().ok()?;
            (10..1000).contains(&number).then_some(Arch { number, suffix })
        });
        parsed.ok_or_else(|| {
            format!(
                "`{text}` is not a GPU architecture; write one like sm_80, sm_90a or compute_75"
            )
        })
    }
}

impl fmt::Display for Arch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "sm_{}", self.number)?;
        self.suffix.map_or(Ok(()), |suffix| write!(f, "{suffix}"))
    }
}

/// Architectures as rules write them: `<sm_80`, `>=sm_70`, `sm_90..sm_103`, `sm_90a`, a list, or
/// `not` and a list. Ranges ignore the `a` and `f` suffixes; a single name is exact.
#[derive(Clone, Debug, PartialEq, serde::Deserialize)]
#[serde(try_from = "String")]
pub struct ArchSet {
    text: String,
    negated: bool,
    names: Vec<Arch>,
    ranges: Vec<std::ops::RangeInclusive<u16>>,
}

impl ArchSet {
    pub fn contains(&self, arch: Arch) -> bool {
        self.negated
            != (self.names.contains(&arch)
                || self.ranges.iter().any(|range| range.contains(&arch.number)))
    }
}

impl TryFrom<String> for ArchSet {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let number = |name: &str| name.parse::<Arch>().map(|arch| arch.number);
        let (mut names, mut ranges) = (Vec::new(), Vec::new());
        let list = text.strip_prefix("not ");
        for part in list.unwrap_or(&text).split(',').map(str::trim) {
            if let Some(first) = part.strip_prefix(">=") {
                ranges.push(number(first)?..=u16::MAX);
            } else if let Some(bound) = part.strip_prefix('<') {
                ranges.push(0..=number(bound)? - 1);
            } else if let Some((first, last)) = part.split_once("..") {
                ranges.push(number(first)?..=number(last)?);
            } else {
                names.push(part.parse()?);
            }
        }
        Ok(Self { negated: list.is_some(), text, names, ranges })
    }
}

impl fmt::Display for ArchSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A rule writes `sm_90..sm_90` to include `sm_90a`. It is shown as `sm_90`, which readers
        // take to include that too.
        let part = |part: &'_ str| match part.split_once("..") {
            Some((first, last)) if first.ends_with(last) => first.to_owned(),
            _ => part.to_owned(),
        };
        f.write_str(&self.text.split(',').map(part).collect::<Vec<_>>().join(","))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_ignore_suffixes_and_names_do_not() {
        let holds = |set: &str, arch: &str| {
            ArchSet::try_from(set.to_owned()).unwrap().contains(arch.parse().unwrap())
        };
        assert!(holds("<sm_80", "sm_75") && !holds("<sm_80", "sm_80"));
        assert!(holds("sm_90..sm_90", "sm_90a") && !holds("sm_90", "sm_90a"));
        assert!(holds("not sm_90a", "sm_90") && !holds("not sm_90a, >=sm_100", "sm_120f"));
    }

    #[test]
    fn a_range_of_one_architecture_is_shown_as_its_name() {
        let set = ArchSet::try_from("not sm_90..sm_90, sm_100..sm_110".to_owned()).unwrap();
        assert_eq!(set.to_string(), "not sm_90, sm_100..sm_110");
    }

    #[test]
    fn every_release_supports_its_default() {
        assert!(Release::all().all(|release| Arch::default_of(release).is_supported_by(release)));
    }
}
