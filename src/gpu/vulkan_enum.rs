//! Declares an enum whose variants each stand for one Vulkan constant.

macro_rules! vulkan_enum {
    ($(#[$doc:meta])* $name:ident: $raw:ty { $($(#[$each:meta])* $variant:ident = $value:ident,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $($(#[$each])* $variant,)+
        }

        impl $name {
            pub(in crate::gpu) fn raw(self) -> $raw {
                match self { $(Self::$variant => <$raw>::$value,)+ }
            }
        }
    };
}
pub(super) use vulkan_enum;
