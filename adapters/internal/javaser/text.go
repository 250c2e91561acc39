package javaser

import (
	"encoding/binary"
	"unicode/utf16"
)

// AppendUTF writes as Java's DataOutput.writeUTF does. The text must take less than 64 KiB in that form.
func AppendUTF(b []byte, text string) []byte {
	encoded := encodeText(text)
	return append(binary.BigEndian.AppendUint16(b, uint16(len(encoded))), encoded...)
}

// encodeText differs from UTF-8 in NUL, and in writing each half of a surrogate pair by itself.
func encodeText(text string) (encoded []byte) {
	for _, unit := range utf16.Encode([]rune(text)) {
		switch {
		case unit != 0 && unit < 0x80:
			encoded = append(encoded, byte(unit))
		case unit < 0x800:
			encoded = append(encoded, 0xc0|byte(unit>>6), 0x80|byte(unit)&0x3f)
		default:
			encoded = append(encoded, 0xe0|byte(unit>>12), 0x80|byte(unit>>6)&0x3f, 0x80|byte(unit)&0x3f)
		}
	}
	return encoded
}

// DecodeUTF reads the bytes that follow the length.
func DecodeUTF(encoded []byte) string {
	var units []uint16
	for _, b := range encoded {
		switch {
		case b < 0x80:
			units = append(units, uint16(b))
		case b >= 0xe0:
			units = append(units, uint16(b&0x0f))
		case b >= 0xc0:
			units = append(units, uint16(b&0x1f))
		case len(units) > 0:
			units[len(units)-1] = units[len(units)-1]<<6 | uint16(b&0x3f)
		}
	}
	return string(utf16.Decode(units))
}
