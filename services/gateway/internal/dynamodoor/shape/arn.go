package shape

import "strings"

// Account is the one that every ARN of Henge's names.
const Account = "000000000001"

// ARN names a table or, with a kind and a name, its index, stream or backup.
type ARN struct {
	Region, Account, Table string
	Kind, Name             string
}

// The kinds of an ARN.
const (
	IndexKind  = "index"
	StreamKind = "stream"
	BackupKind = "backup"
)

func (a ARN) String() string {
	arn := "arn:aws:dynamodb:" + a.Region + ":" + a.Account + ":table/" + a.Table
	if a.Name != "" {
		arn += "/" + a.Kind + "/" + a.Name
	}
	return arn
}

// ParseARN reports false unless the text is an ARN within a table.
func ParseARN(text string) (ARN, bool) {
	fields := strings.SplitN(text, ":", 6)
	if len(fields) < 6 || fields[0] != "arn" || fields[2] != "dynamodb" {
		return ARN{}, false
	}
	parts := strings.SplitN(fields[5], "/", 4)
	if len(parts)%2 != 0 || parts[0] != "table" || NameConstraint(parts[1]) != "" {
		return ARN{}, false
	}
	arn := ARN{Region: fields[3], Account: fields[4], Table: parts[1]}
	if len(parts) == 4 {
		arn.Kind, arn.Name = parts[2], parts[3]
	}
	return arn, true
}

// TableIn returns the name of a table that is given by its name or by its ARN, of any region and account.
func TableIn(text string) string {
	if strings.HasPrefix(text, "arn:") {
		if arn, ok := ParseARN(text); ok && arn.Kind == "" {
			return arn.Table
		}
	}
	return text
}
