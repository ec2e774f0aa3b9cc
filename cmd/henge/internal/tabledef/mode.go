package tabledef

import (
	"errors"
	"strings"

	"github.com/hengedb/henge/pkg/api/hengev1"
)

const modePrefix = "MODE_"

// ModeName is a mode as people write it, and empty for none.
func ModeName(mode hengev1.Mode) string {
	if mode == hengev1.Mode_MODE_UNSPECIFIED {
		return ""
	}
	return strings.ToLower(strings.TrimPrefix(mode.String(), modePrefix))
}

// ModeFlag is a mode as a flag's value.
type ModeFlag hengev1.Mode

// Type implements pflag.Value.
func (*ModeFlag) Type() string { return "mode" }

func (m *ModeFlag) String() string { return ModeName(hengev1.Mode(*m)) }

// Set implements pflag.Value.
func (m *ModeFlag) Set(name string) error {
	number := hengev1.Mode_value[modePrefix+strings.ToUpper(name)]
	if number == 0 {
		return errors.New("use ordered or tunable")
	}
	*m = ModeFlag(number)
	return nil
}
